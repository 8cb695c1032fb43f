//! Finds a value that a location is known to hold as its loop is entered, so that it needs no load.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::loops::nest::{Nest, Phase};
use crate::analysis::loops::values::{Location, Term, TermId, Terms};
use crate::llvm::{Block, Instruction, Opcode, Phi, Value};

/// How many instructions before a loop are searched for a location's value.
const MAX_SEARCHED: usize = 256;

/// LLVM often loads a location before its loop and again after each store, and may join the two by a phi.
pub fn find<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    location: &Location<'ir>,
) -> Option<Value<'ir>> {
    if nest.is_run() {
        let mut phis = nest.blocks[0].phis().filter(|phi| phi.ty() == location.ty());
        let phi = location
            .loads()
            .next()
            .and_then(|_| phis.find(|&phi| is_carried_by(nest.whole(), location, phi)));
        return phi.map(|phi| phi.value());
    }
    let is_inside =
        |instruction: &Instruction<'ir>| nest.contains(location.scope, instruction.block());
    let mut web = Vec::from_iter(location.loads().map(Instruction::value));
    let mut phis = FxHashSet::default();
    while let Some(value) = web.pop() {
        let users = value.users().filter_map(Value::as_phi).filter(|phi| is_inside(phi));
        web.extend(users.filter(|&phi| phis.insert(phi)).map(|phi| phi.value()));
    }
    let joined =
        nest.blocks_of(location.scope).flat_map(Block::phis).filter(|phi| phis.contains(phi));
    let joined = joined.flat_map(|phi| phi.operands());
    let mut candidates = Vec::from_iter(
        joined.filter(|input| !input.as_instruction().as_ref().is_some_and(is_inside)),
    );

    let (address, entry) = (terms.of(location.address()), nest.entry(location.scope).from);
    let above =
        std::iter::successors(Some(entry), |&block| nest.dominance.immediate_dominator(block));
    let mut above = above.flat_map(|block| block.instructions_backwards()).take(MAX_SEARCHED / 4);
    let is_same = |instruction: &Instruction<'ir>| {
        instruction.opcode() == Opcode::Load
            && instruction.ty() == location.ty()
            && terms.of(instruction.operand(0)) == address
    };
    candidates
        .extend(location.loads().next().and_then(|_| above.find(is_same)).map(Instruction::value));
    let holds = |&value: &_| holds(nest, terms, location, value, nest.entry(location.scope).from);
    candidates.into_iter().find(holds)
}

/// Whether a location holds a phi of the header as each trip starts, whatever path the last has taken.
fn is_carried_by<'ir>(whole: &Nest<'_, 'ir>, location: &Location<'ir>, phi: Phi<'ir>) -> bool {
    let (mut terms, location) =
        (Terms::default(), Location { scope: whole.root, ..location.clone() });
    // A phi of other types may have flags that make it poison.
    (phi.ty().is_integer() || phi.ty().is_pointer())
        && location.is_addressed_before(whole)
        && phi.incoming().all(|(input, from)| holds(whole, &mut terms, &location, input, from))
}

/// Whether every way to the end of a block has loaded or stored `value` at a location, and not
/// written there since. The block leads to the header of the location's loop.
fn holds<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    location: &Location<'ir>,
    value: Value<'ir>,
    end: Block<'ir>,
) -> bool {
    let address = terms.of(location.address());
    let (mut sources, mut writers, mut budget) = (Vec::new(), Vec::new(), MAX_SEARCHED);
    let (mut wanted, mut pending) = (FxHashMap::from_iter([(end, value)]), vec![end]);
    let parts = terms.leaves(address);
    'blocks: while let Some(block) = pending.pop() {
        let value = wanted[&block];
        for instruction in block.instructions_backwards() {
            let effects = nest.host.effects(instruction);
            let moved = if effects.may_write {
                instruction.operands().next()
            } else {
                Some(instruction.value())
            };
            // After the nest, its assumptions need not have held.
            let has_left = |pointer: &Value<'ir>| {
                let is_inside = |block| nest.contains(nest.root, block);
                pointer
                    .as_instruction()
                    .is_some_and(|instruction| is_inside(instruction.block()) && !is_inside(block))
            };
            if effects.plain_bytes > 0
                && moved == Some(value)
                && instruction
                    .address()
                    .filter(|value| !has_left(value))
                    .map(|value| terms.of(value))
                    == Some(address)
            {
                sources.push(instruction);
                continue 'blocks;
            }
            // Above this the address, or the value, would be that of an earlier trip.
            let defines = |&part: &TermId| match terms[part] {
                Term::Outside(it) => it == instruction.value(),
                Term::Opaque(it) => it == instruction,
                _ => false,
            };
            if budget == 0
                || effects.declares_scope
                || parts.iter().any(defines)
                || instruction.value() == value && value.as_phi().is_none()
            {
                return false;
            }
            budget -= 1;
            writers.extend(effects.may_write.then_some(instruction));
        }
        let starts_trip = nest.contains(nest.root, block)
            && nest.point(block, Phase::Entry) <= terms.defined_at(address);
        // A phi of other types may have flags that make it poison.
        let is_flagged =
            value.as_phi().is_some() && !value.ty().is_integer() && !value.ty().is_pointer();
        if starts_trip || is_flagged || nest.dominance.immediate_dominator(block).is_none() {
            return false;
        }
        for edge in
            nest.dominance.edges_into(block).filter(|edge| nest.dominance.is_reachable(edge.from))
        {
            let phi = value.as_phi().filter(|phi| phi.block() == block);
            let input = phi.and_then(|phi| phi.incoming_from(edge.from)).unwrap_or(value);
            match wanted.insert(edge.from, input) {
                None if nest.contains(location.scope, edge.from)
                    == nest.contains(location.scope, end) =>
                {
                    pending.push(edge.from)
                }
                Some(old) if old == input => {}
                _ => return false,
            }
        }
    }
    // A store between the two may change the type of the memory, so the tags of neither suffice.
    let readers = || sources.iter().copied().chain(location.loads());
    let is_harmless =
        |writer| readers().all(|instruction| !nest.aliases.touch(writer, instruction).writes);
    // A load whose metadata do not hold is poison, where the loop's own may not be.
    let is_as_good = |source: &Instruction<'ir>| {
        source.opcode() == Opcode::Store
            || source.has_noundef_metadata()
            || location.loads().all(|load| source.promises_no_more_than(load))
    };
    writers.into_iter().all(is_harmless) && sources.iter().all(is_as_good)
}
