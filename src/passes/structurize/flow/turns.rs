//! Runs the arms of a conditional in turn, each under a test of its own.
//!
//! ```text
//! switch (x) { case 1: a; case 2: b; default: c; }    =>    if (x == 1) a; if (x == 2) b; if (neither) c;
//! ```
//!
//! A lane takes one arm at most. So a variable that an arm leaves alone needs no phi after it.

use rustc_hash::FxHashMap;

use super::super::switches;
use crate::analysis::{Dominance, Edge};
use crate::graph::{Construct, RegionTree};
use crate::llvm::{Binary, Block, Builder, Opcode, Phi, Value};
use crate::transform::move_phi_inputs;

struct Arm<'ir> {
    entry: Block<'ir>,
    /// Its edges to the join start here.
    exits: Vec<Block<'ir>>,
}

/// Each conditional has a join of its own. Adds the phis that it makes or changes, and returns whether
/// any conditional was a `switch` or had several arms.
pub fn run<'ir>(view: &Dominance<'ir>, phis: &mut Vec<Phi<'ir>>) -> bool {
    let (cfg, regions) = (view.cfg(), RegionTree::new(view.graph(), view.tree()));
    let mut changed = false;
    for construct in regions.constructs().iter().rev() {
        let Construct::Conditional { head, ref arms, join } = *construct else { continue };
        let (head, join) = (cfg.block(head), cfg.block(join));
        let opcode = head.terminator().opcode();
        let has_turns = opcode == Opcode::Switch || opcode == Opcode::Br && arms.len() > 1;
        if has_turns && !join.is_exception_pad() {
            let arm = |&region| Arm { entry: cfg.block(regions.entry(region)), exits: Vec::new() };
            let mut arms = Vec::from_iter(arms.iter().map(arm));
            arms.sort_by_key(|arm| view.rank(arm.entry));
            for from in view
                .edges_into(join)
                .map(|edge| edge.from)
                .filter(|&block| view.is_reachable(block))
            {
                let after = arms.partition_point(|arm| view.rank(arm.entry) <= view.rank(from));
                after.checked_sub(1).inspect(|&index| arms[index].exits.push(from));
            }
            serialize(view, head, arms, join, phis);
            changed = true;
        }
    }
    changed
}

fn serialize<'ir>(
    view: &Dominance<'ir>,
    head: Block<'ir>,
    mut arms: Vec<Arm<'ir>>,
    join: Block<'ir>,
    phis: &mut Vec<Phi<'ir>>,
) {
    let is_old = |value: Value<'ir>| {
        let home = value.as_instruction().map(|instruction| instruction.block());
        home.is_none_or(|block| {
            view.cfg().find(block).is_none() || view.block_dominates(block, head)
        })
    };
    let variables = Vec::from_iter(join.phis().map(|phi| (phi, phi.values_by_block())));
    // What an arm changes needs a second register until the later arms have read the old value.
    let default = head.successors().next().filter(|_| head.terminator().opcode() == Opcode::Switch);
    arms.sort_by_cached_key(|arm| {
        let changed = variables
            .iter()
            .filter(|(_, inputs)| arm.exits.iter().any(|exit| !is_old(inputs[exit])));
        (
            changed.map(|(phi, _)| super::registers::bits(*phi)).sum::<u64>(),
            Some(arm.entry) == default,
        )
    });

    let model = head.terminator();
    let tests = arms.iter().skip(1).map(|arm| Block::create("turn", model, Some(arm.entry)));
    let stops = Vec::from_iter([head].into_iter().chain(tests).chain([join]));
    for (phi, inputs) in &variables {
        phi.retain_incoming(|from| !view.is_reachable(from));
        let ends = arms.iter().flat_map(|arm| &arm.exits).map(|block| inputs[block]);
        let first =
            inputs.get(&head).copied().or_else(|| commonest(ends.filter(|&value| is_old(value))));
        let first = first.unwrap_or(phi.ty().poison());
        let mut current = first;
        for (arm, stop) in arms.iter().zip(stops.windows(2)) {
            let next = if stop[1] == join { *phi } else { Phi::prepend(stop[1], phi.ty(), 2) };
            next.add_incoming(current, stop[0]);
            for &exit in &arm.exits {
                let input = if inputs[&exit] == first { current } else { inputs[&exit] };
                exit.successors()
                    .filter(|&successor| successor == join)
                    .for_each(|_| next.add_incoming(input, exit));
            }
            if next != *phi {
                next.name_after(phi.value(), ".so.far");
            }
            phis.push(next);
            current = next.value();
        }
        if arms.is_empty() {
            phi.add_incoming(first, head);
        }
    }

    let conditions = conditions(&arms, &stops);
    for ((arm, stop), condition) in arms.iter().zip(stops.windows(2)).zip(conditions) {
        for &exit in &arm.exits {
            let indices = exit.successors().enumerate().filter(|&(_, block)| block == join);
            indices.for_each(|(index, _)| exit.set_successor(index, stop[1]));
        }
        move_phi_inputs(
            arm.entry,
            &FxHashMap::from_iter([(Edge { from: head, to: arm.entry }, stop[0])]),
        );
        stop[0].set_branch(condition, arm.entry, stop[1]);
    }
    if arms.is_empty() {
        head.set_jump(join);
    }
}

/// The local value that occurs most often. A constant is no reason to fill a register early.
fn commonest<'ir>(values: impl Iterator<Item = Value<'ir>>) -> Option<Value<'ir>> {
    let mut counts = FxHashMap::default();
    let counted = values
        .filter(|value| value.is_local())
        .map(|value| (*counts.entry(value).and_modify(|count| *count += 1).or_insert(1), value));
    counted.max_by_key(|&(count, _)| count).map(|(_, value)| value)
}

/// When each arm is to run. The stops are the head, the new blocks before the other arms, and the join.
fn conditions<'ir>(arms: &[Arm<'ir>], stops: &[Block<'ir>]) -> Vec<Value<'ir>> {
    let (head, builder) = (stops[0], Builder { before: stops[0].terminator() });
    let (selector, yes) = (builder.before.operand(0), builder.integer_type(1).integer(true));
    let not = |builder: Builder<'ir>, test| builder.plain(Binary::Xor, test, yes);
    if builder.before.opcode() == Opcode::Br {
        // The back end knows a phi like this for an `else`.
        let is_skipped = Phi::prepend(stops[1], yes.ty(), 2);
        is_skipped.set_name(b"else");
        is_skipped.add_incoming(yes, head);
        for &exit in &arms[0].exits {
            let edges = exit.successors().filter(|&successor| successor == stops[2]);
            edges.for_each(|_| is_skipped.add_incoming(yes.ty().integer(false), exit));
        }
        let is_then = head.successors().next() == Some(arms[0].entry);
        return vec![if is_then { selector } else { not(builder, selector) }, is_skipped.value()];
    }
    let (_, others) = switches::arms(head, &[]);
    let cases = FxHashMap::from_iter(others.iter().map(|other| (other.to, &other.cases[..])));
    let all = Vec::from_iter(others.iter().flat_map(|other| other.cases.iter().copied()));
    let test = |(arm, stop): (&Arm<'ir>, &Block<'ir>)| {
        let builder = Builder { before: stop.terminator() };
        match cases.get(&arm.entry) {
            Some(cases) => switches::is_one_of(builder, selector, cases),
            None => not(builder, switches::is_one_of(builder, selector, &all)),
        }
    };
    arms.iter().zip(stops).map(test).collect()
}
