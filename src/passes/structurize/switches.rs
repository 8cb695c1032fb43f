//! `no-switch`: turns each switch into a chain of two-way branches.
//!
//! Each successor gets one edge, whatever the number of its cases, so arms stay arms.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Edge;
use crate::llvm::{Binary, Block, Builder, Function, Opcode, Value};
use crate::transform::move_phi_inputs;

pub struct Arm<'ir> {
    pub to: Block<'ir>,
    pub cases: Vec<Value<'ir>>,
    weight: u64,
}

/// Lowers those of the chosen blocks, and returns whether there was any.
pub fn lower<'ir>(function: Function<'ir>, is_chosen: impl Fn(Block<'ir>) -> bool) -> bool {
    let is_switch = |block: &Block<'ir>| block.terminator().opcode() == Opcode::Switch;
    let switches: Vec<_> =
        function.blocks().filter(is_switch).filter(|&block| is_chosen(block)).collect();
    let (mut sources, mut targets) = (FxHashMap::default(), Vec::new());
    for &from in &switches {
        for edge in lower_one(from) {
            sources.insert(Edge { from, to: edge.to }, edge.from);
            targets.push(edge.to);
        }
    }
    let mut seen = FxHashSet::default();
    targets.into_iter().filter(|&to| seen.insert(to)).for_each(|to| move_phi_inputs(to, &sources));
    !switches.is_empty()
}

/// Returns the new edge to each old successor.
fn lower_one(mut block: Block<'_>) -> Vec<Edge<'_>> {
    let (switch, weights, next_in_layout) =
        (block.terminator(), block.branch_weights(), block.next());
    let (selector, (default, arms)) = (switch.operand(0), arms(block, &weights));
    let mut remaining: u64 = weights.iter().copied().map(u64::from).sum();
    let mut edges = Vec::new();
    if arms.is_empty() {
        block.set_jump(default);
    }
    for (index, arm) in arms.iter().enumerate() {
        let test = is_one_of(Builder { before: block.terminator() }, selector, &arm.cases);
        let is_last = index + 1 == arms.len();
        let rest = if is_last {
            default
        } else {
            Block::create("case", block.terminator(), next_in_layout)
        };
        block.set_branch(test, arm.to, rest);
        if !weights.is_empty() {
            remaining -= arm.weight;
            block.set_branch_weights(arm.weight, remaining);
        }
        edges.push(Edge { from: block, to: arm.to });
        block = if is_last { block } else { rest };
    }
    edges.push(Edge { from: block, to: default });
    edges
}

/// The default, and the other successors.
pub fn arms<'ir>(block: Block<'ir>, weights: &[u32]) -> (Block<'ir>, Vec<Arm<'ir>>) {
    let mut successors = block.successors().enumerate();
    let (_, default) = successors.next().expect("a switch has a default");
    let (mut arms, mut places) = (Vec::new(), FxHashMap::default());
    for (case, (index, to)) in block.terminator().cases().into_iter().zip(successors) {
        if to != default {
            let place = *places.entry(to).or_insert(arms.len());
            if place == arms.len() {
                arms.push(Arm { to, cases: Vec::new(), weight: 0 });
            }
            arms[place].cases.push(case);
            arms[place].weight += weights.get(index).copied().map_or(0, u64::from);
        }
    }
    (default, arms)
}

/// Tests each run of consecutive cases at once.
pub fn is_one_of<'ir>(
    builder: Builder<'ir>,
    selector: Value<'ir>,
    cases: &[Value<'ir>],
) -> Value<'ir> {
    let mut cases: Vec<_> = cases.iter().map(|&case| (case.as_integer(), case)).collect();
    cases.sort_by_key(|&(number, _)| number);
    let runs = cases.chunk_by(|a, b| a.0.zip(b.0).is_some_and(|(a, b)| a + 1 == b));
    let tests = runs.map(|run| match *run {
        [(_, only)] => builder.plain(Binary::Equal, selector, only),
        _ => {
            let offset = builder.plain(Binary::Subtract, selector, run[0].1);
            builder.plain(Binary::AtLeast, selector.ty().integer(run.len() as u64 - 1), offset)
        }
    });
    tests.reduce(|a, b| builder.plain(Binary::Or, a, b)).expect("an arm has a case")
}
