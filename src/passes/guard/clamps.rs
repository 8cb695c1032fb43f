//! Assumes that an index is neither clamped nor wrapped on the trips of a run.

use rustc_hash::FxHashSet;

use super::assumption::{Assumption, FastCopy};
use super::motion::{Motion, motion};
use crate::analysis::loops::Nest;
use crate::analysis::loops::claims::Claim;
use crate::analysis::loops::values::{Line, Term, TermId, Terms, Usual};
use crate::analysis::symbolic::{Definition, Expressions};
use crate::llvm::{Binary, Block, Builder, Instruction, Names, Opcode, Sign, Value};
use crate::transform::guard::Expander;

/// A `select`, a minimum or maximum, a saturating subtraction, a remainder or a mask.
pub struct Clamp<'ir> {
    pub instruction: Instruction<'ir>,
    pub term: TermId,
    pub usual: Usual,
    /// Whether it goes into itself, on the next trip.
    is_cyclic: bool,
    /// If there is one, the fast copy computes the value from that.
    pub line: Option<Line>,
}

/// A quick look for one, before the nest is read: in the few operations behind each address.
pub fn may_have_any(nest: &Nest<'_, '_>) -> bool {
    let addresses = nest.accesses.iter().filter_map(|access| access.plain_address());
    let (mut pending, mut seen) = (Vec::from_iter(addresses), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match value.as_instruction().filter(|&source| nest.holds(source) && seen.insert(source)) {
            Some(source) if is_candidate(source) && !reads_array(nest, source) => return true,
            Some(load) if load.opcode() == Opcode::Load => {
                pending.extend(nest.stores_to(load.operand(0)).map(|store| store.operand(0)));
            }
            Some(source) => pending.extend(source.operands()),
            None => {}
        }
    }
    let mut instructions = nest.blocks.iter().copied().flat_map(Block::instructions);
    instructions.any(|instruction| divides(instruction) && !reads_array(nest, instruction))
}

fn is_candidate(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let ty = instruction.ty();
    matches!(instruction.opcode(), Select | Call | And | URem | SRem)
        && instruction.is_pure()
        && (ty.is_pointer() || ty.integer_width().is_some_and(|bits| (2..=64).contains(&bits)))
}

fn divides(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::URem | Opcode::SRem)
}

/// Whether it is computed on each trip from a load whose address moves.
fn reads_array<'ir>(nest: &Nest<'_, 'ir>, instruction: Instruction<'ir>) -> bool {
    motion(nest, instruction.value(), |_| false) == Motion::FollowsData
}

/// Guesses the usual value of each that steers an access or a check, or that divides.
pub fn guess<'ir>(nest: &Nest<'_, 'ir>, terms: &mut Terms<'ir>) -> Vec<Clamp<'ir>> {
    let addresses = nest.accesses.iter().filter_map(|access| access.plain_address());
    let steered = addresses.chain(nest.checks.iter().map(|check| check.condition()));
    let steered = steered.map(|value| terms.of(value)).collect();
    let steering = sources(nest, terms, steered);
    let mut clamps = Vec::new();
    for instruction in nest.blocks.iter().copied().flat_map(Block::instructions) {
        if !is_candidate(instruction) {
            continue;
        }
        let term = terms.of(instruction.value());
        if !terms.is_fixed(term) && (steering.contains(&term) || divides(instruction)) {
            let operands = terms.operands(term).map(|(_, operands)| operands.to_vec());
            let is_cyclic = sources(nest, terms, operands.unwrap_or_default()).contains(&term);
            let usual = usual_value(terms, term, is_cyclic);
            clamps.extend(usual.map(|usual| Clamp {
                instruction,
                term,
                usual,
                is_cyclic,
                line: None,
            }));
        }
    }
    clamps
}

fn usual_value<'ir>(terms: &mut Terms<'ir>, term: TermId, is_cyclic: bool) -> Option<Usual> {
    let (model, operands) = terms.operands(term)?;
    // Of an index and its bound, the index. Of an index and that less a size, the index again.
    let plainer = |terms: &Terms<'ir>, [a, b]: [usize; 2]| {
        let leads = |&(own, other): &(usize, usize)| {
            !terms.is_fixed(operands[own])
                && (terms.is_fixed(operands[other])
                    || terms.leaves(operands[other]).contains(&operands[own]))
        };
        [(a, b), (b, a)].into_iter().find(leads).map(|(own, _)| Usual::Operand(own))
    };
    if model.opcode() == Opcode::Select {
        if !operands[1..].iter().all(|&arm| terms.is_fixed(arm)) {
            return plainer(terms, [1, 2]);
        }
        let zero = (1..3).find(|&index| terms.number(operands[index]) == Some(0));
        return if is_cyclic { zero.map(Usual::Operand) } else { Some(Usual::Steady) };
    }
    let dividend = match Definition::of(terms, term)? {
        Definition::Extreme(..) => return plainer(terms, [0, 1]),
        Definition::Monus(..) => return Some(Usual::Difference),
        Definition::Remainder(_, divisor, _) if terms.is_fixed(divisor) => 0,
        Definition::And(a, b) if terms.is_fixed(a) || terms.is_fixed(b) => {
            usize::from(terms.is_fixed(a))
        }
        _ => return None,
    };
    Some(if is_cyclic { Usual::Operand(dividend) } else { Usual::Steady })
}

/// Some terms and those that vary and go into them, on the same trip or an earlier one.
fn sources<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    mut pending: Vec<TermId>,
) -> FxHashSet<TermId> {
    let mut found = FxHashSet::default();
    while let Some(term) = pending.pop() {
        match terms[term].clone() {
            _ if terms.is_fixed(term) || !found.insert(term) => {}
            Term::Offset(base, _) => pending.push(base),
            Term::Join(block, carrier) => {
                let edges = nest
                    .dominance
                    .edges_into(block)
                    .filter(|edge| nest.dominance.is_reachable(edge.from));
                pending.extend(edges.map(|edge| terms.input(nest, carrier, edge.from)));
            }
            _ => {
                pending.extend(terms.operands(term).into_iter().flat_map(|(_, operands)| operands))
            }
        }
    }
    found
}

impl<'ir> Clamp<'ir> {
    /// Of a narrow index, LLVM would test again that it does not wrap.
    pub fn wants_line(&self) -> bool {
        let is_narrow = self.instruction.ty().integer_width().is_some_and(|bits| bits < 64);
        self.usual == Usual::Steady || is_narrow && !self.is_cyclic
    }

    /// Has the guard compute the symbols of its line, and so vouch for them.
    pub fn prepare(&self, expander: &mut Expander<'_, '_, 'ir>) {
        let parts = self.line.iter().flat_map(|line| [&line.start, &line.step]);
        parts.for_each(|part| _ = expander.wrapping(part, 64));
    }

    fn usual_value(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Value<'ir> {
        let (own, builder) = (self.instruction, Builder { before: self.instruction });
        let Some(line) = &self.line else {
            return match self.usual {
                Usual::Operand(index) => own.operand(index),
                Usual::Difference => builder
                    .plain(Binary::Subtract, own.operand(0), own.operand(1))
                    .with_no_wrap(Sign::Unsigned),
                Usual::Steady => unreachable!("it has a line"),
            };
        };
        let [start, step] = [&line.start, &line.step].map(|part| copy.expander.wrapping(part, 64));
        if line.step == 0.into() {
            return builder.resize(start, own.ty());
        }
        let trip = copy.counter.expect("only a run has clamps").trip;
        let wide = builder.plain(Binary::Add, builder.plain(Binary::Multiply, trip, step), start);
        if own.ty() == wide.ty() {
            wide
        } else {
            builder.resize(wide, own.ty()).with_no_wrap(line.sign)
        }
    }
}

impl<'ir> Assumption<'ir> for Clamp<'ir> {
    fn describe(&self, names: &Names<'ir>) -> String {
        format!("{} neither clamps nor wraps", names.of(self.instruction.value()))
    }

    fn claims(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        vec![Claim::Usual { instruction: self.instruction, value: self.usual_value(copy) }]
    }

    fn exploit(&self, copy: &mut FastCopy<'_, '_, 'ir>) {
        self.instruction.replace_uses_with(self.usual_value(copy));
    }
}
