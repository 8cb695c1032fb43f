//! The `check` parameter: proves that each new load reads the value that it replaced.
//!
//! It knows nothing of the plan. It compares the operands before and after, and follows each load
//! back along every path to a store, translating the expected value through the old phis on the way.
//! That can take quadratic time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Function, Instruction, Names, Opcode, Phi, Use, Value};

pub struct Snapshot<'ir> {
    instructions: FxHashSet<Instruction<'ir>>,
    operands: Vec<(Use<'ir>, Value<'ir>)>,
}

/// `slot` holds `value` just before `place`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim<'ir> {
    slot: Value<'ir>,
    value: Value<'ir>,
    place: Instruction<'ir>,
}

impl<'ir> Snapshot<'ir> {
    pub fn take(dominance: &Dominance<'ir>) -> Self {
        let instructions = || dominance.preorder().flat_map(Block::instructions);
        let operands = instructions().flat_map(Instruction::operand_uses);
        Self {
            instructions: instructions().collect(),
            operands: operands.map(|operand| (operand, operand.value())).collect(),
        }
    }

    /// The phis that are about to be erased must still be there.
    pub fn verify(
        self,
        function: Function<'ir>,
        dominance: &Dominance<'ir>,
        doomed: &FxHashSet<Phi<'ir>>,
    ) -> Result<(), String> {
        let is_doomed = |value: Value<'ir>| value.as_phi().is_some_and(|phi| doomed.contains(&phi));
        let survivors = dominance
            .preorder()
            .flat_map(Block::instructions)
            .filter(|instruction| !is_doomed(instruction.value()));
        let is_reached = |operand: &Use<'ir>| {
            Edge::of_use(*operand).is_none_or(|edge| dominance.is_reachable(edge.from))
        };
        if let Some(operand) = survivors
            .flat_map(Instruction::operand_uses)
            .filter(is_reached)
            .find(|operand| is_doomed(operand.value()))
        {
            return Err(format!("{} still reads a demoted phi", operand.user().spell()));
        }

        let mut checker = Checker {
            dominance,
            old: &self.instructions,
            original_operands: self.operands.iter().copied().collect(),
            stores: FxHashMap::default(),
            proved: FxHashSet::default(),
            pending: Vec::new(),
        };
        for store in dominance.preorder().flat_map(Block::instructions) {
            if store.opcode() == Opcode::Store && !self.instructions.contains(&store) {
                checker.stores.entry((store.block(), store.operand(1))).or_default().push(store);
            }
        }
        for &(operand, original) in &self.operands {
            let now = operand.value();
            if now != original
                && !(dominance.dominates_use(now, operand) && checker.prove(now, original))
            {
                let names = Names::new(function);
                return Err(format!("{} may not hold {}", names.of(now), names.of(original)));
            }
        }
        Ok(())
    }
}

struct Checker<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    old: &'a FxHashSet<Instruction<'ir>>,
    original_operands: FxHashMap<Use<'ir>, Value<'ir>>,
    stores: FxHashMap<(Block<'ir>, Value<'ir>), Vec<Instruction<'ir>>>,
    /// Claims that hold if the pending ones do.
    proved: FxHashSet<Claim<'ir>>,
    pending: Vec<Claim<'ir>>,
}

impl<'ir> Checker<'_, 'ir> {
    fn prove(&mut self, found: Value<'ir>, expected: Value<'ir>) -> bool {
        let mut holds = self.require_equal(found, expected);
        while holds && let Some(claim) = self.pending.pop() {
            holds = !self.proved.insert(claim) || self.reduce(claim);
        }
        holds
    }

    fn old_inputs(&self, phi: Phi<'ir>) -> impl Iterator<Item = (Value<'ir>, Block<'ir>)> {
        phi.operand_uses().map(move |operand| {
            (self.original_operands[&operand], phi.incoming_block(operand.index()))
        })
    }

    /// Looks through phis whose inputs all come from one block.
    fn source(&self, mut value: Value<'ir>) -> Value<'ir> {
        while let Some(phi) = value.as_phi()
            && phi.incoming().all(|(_, from)| from == phi.incoming_block(0))
            && let Some((input, _)) = self.old_inputs(phi).next()
        {
            value = input;
        }
        value
    }

    fn require_equal(&mut self, found: Value<'ir>, expected: Value<'ir>) -> bool {
        let value = self.source(expected);
        match found.as_instruction().filter(|instruction| !self.old.contains(instruction)) {
            None => self.source(found) == value || value.is_undef_or_poison(),
            Some(load) => {
                self.pending.push(Claim { slot: load.operand(0), value, place: load });
                // Only below its definition does a value stay what it was at the load.
                load.opcode() == Opcode::Load && self.dominance.is_available_before(value, load)
            }
        }
    }

    /// Replaces a claim by those that it follows from.
    fn reduce(&mut self, Claim { slot, value, place }: Claim<'ir>) -> bool {
        if value.is_undef_or_poison() {
            return true;
        }
        let block = place.block();
        let stores = self.stores.get(&(block, slot)).into_iter().flatten();
        if let Some(&store) = stores.rev().find(|store| store.comes_before(place)) {
            return self.dominance.is_available_before(value, store)
                && self.require_equal(store.operand(0), value);
        }

        let inputs: Vec<_> = match value.as_instruction().filter(|source| source.block() == block) {
            Some(definition) => {
                definition.as_phi().map_or(Vec::new(), |phi| self.old_inputs(phi).collect())
            }
            None => self.dominance.edges_into(block).map(|edge| (value, edge.from)).collect(),
        };
        for &(input, from) in inputs.iter().filter(|(_, from)| self.dominance.is_reachable(*from)) {
            self.pending.push(Claim { slot, value: self.source(input), place: from.terminator() });
        }
        // With none, the slot was not written since the value was computed, or since the entry.
        !inputs.is_empty()
    }
}
