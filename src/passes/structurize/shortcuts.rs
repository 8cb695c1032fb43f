//! Removes the new branches that only set a flag to their own condition.
//!
//! ```text
//! test:   br i1 %b, label %guard, label %via             test:   br label %guard
//! via:    br label %guard                           =>   guard:  %take = phi i1 [ %b, %test ], ...
//! guard:  %take = phi i1 [ true, %test ], [ false, %via ], ...
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Phi, Use, Value};

/// A new, empty block on one edge of a branch whose other edge has the same target.
#[derive(Clone, Copy)]
pub struct Detour<'ir> {
    pub head: Block<'ir>,
    pub via: Block<'ir>,
}

/// The inputs of a phi.
type Uses<'ir> = FxHashMap<Block<'ir>, Use<'ir>>;

/// What a phi can take from the head alone.
#[derive(Clone, Copy, PartialEq)]
enum Input<'ir> {
    Plain(Value<'ir>),
    /// The condition, or its opposite.
    Flag(bool),
}

pub fn run<'ir>(mut detours: Vec<Detour<'ir>>) {
    // Branch weights would have no place to go.
    detours.retain(|detour| {
        detour.head.terminator().is_conditional_branch() && detour.head.branch_weights().is_empty()
    });
    let join = |detour: &Detour<'ir>| detour.via.successors().next().expect("it jumps");
    let mut ranks = FxHashMap::default();
    detours.sort_by_cached_key(|detour| {
        let next = ranks.len();
        *ranks.entry(join(detour)).or_insert(next)
    });
    let groups = Vec::from_iter(detours.chunk_by(|a, b| join(a) == join(b)));
    groups.into_iter().for_each(|group| shorten(join(&group[0]), group));
}

fn shorten<'ir>(join: Block<'ir>, detours: &[Detour<'ir>]) {
    let (phis, mut gone) =
        (Vec::from_iter(join.phis().map(Phi::uses_by_block)), FxHashSet::default());
    for &Detour { head, via } in detours {
        let ways = Vec::from_iter(head.successors().map(|to| if to == via { via } else { head }));
        let input = |uses: &Uses<'ir>| merge(uses[&ways[0]].value(), uses[&ways[1]].value());
        let Some(inputs) = phis.iter().map(input).collect::<Option<Vec<_>>>() else { continue };
        let test = head.terminator().operand(0);
        if inputs.contains(&Input::Flag(false)) {
            match test.as_instruction().filter(|test| test.is_compare() && test.serves_one_use()) {
                Some(compare) if !inputs.contains(&Input::Flag(true)) => compare.invert_compare(),
                _ => continue,
            }
        }
        for (uses, input) in phis.iter().zip(inputs) {
            uses[&head].set(if let Input::Plain(value) = input { value } else { test });
        }
        head.set_jump(join);
        gone.insert(via);
    }
    join.phis().for_each(|phi| phi.retain_incoming(|from| !gone.contains(&from)));
    gone.into_iter().for_each(Block::erase);
}

fn merge<'ir>(then: Value<'ir>, otherwise: Value<'ir>) -> Option<Input<'ir>> {
    match (then.as_integer(), otherwise.as_integer()) {
        _ if then == otherwise || otherwise.is_poison() => Some(Input::Plain(then)),
        _ if then.is_poison() => Some(Input::Plain(otherwise)),
        (Some(bit), Some(_)) if then.ty().integer_width() == Some(1) => Some(Input::Flag(bit != 0)),
        _ => None,
    }
}
