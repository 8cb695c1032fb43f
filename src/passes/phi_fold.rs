//! `ssa-phi-fold`: replaces an operation on phis by a phi of its translations.
//!
//! ```text
//! left:  %a1 = add i32 %a, 1                           left:  %a1 = add i32 %a, 1
//! join:  %x = phi i32 [ %a, %left ], [ 4, %right ]  => join:  %y = phi i32 [ %a1, %left ], [ 5, %right ]
//!        %y = add i32 %x, 1
//! ```
//!
//! Every translation must simplify or exist already, so no path gains an operation.

use smallvec::SmallVec;

use super::declare::{Outcome, Pass, Passes};
use crate::analysis::{Dominance, Edge, Translator};
use crate::llvm::{Block, Changed, Function, Host, Instruction, Phi, Remark, Value};
use crate::transform::{dead_code, redundant_phis};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-phi-fold",
    "Replaces an operation on phis by a phi of values that already exist.",
    run,
)];

/// Many operations on a wide phi take their product in translations. A function gets this many for
/// each instruction and edge, beyond a base.
const TRANSLATIONS_PER_ITEM: usize = 16;
const BASE_TRANSLATIONS: usize = 1 << 16;

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, (): &()) -> Outcome {
    if function.blocks().all(|block| block.phis().next().is_none()) {
        return Ok(Changed::Nothing);
    }
    let dominance = Dominance::new(function);
    let instructions: Vec<_> = dominance.preorder().flat_map(Block::instructions).collect();
    let items = instructions.len() + dominance.graph().edge_count();
    let mut folder = Folder {
        dominance: &dominance,
        translator: Translator::new(&dominance),
        budget: BASE_TRANSLATIONS + TRANSLATIONS_PER_ITEM * items,
    };

    // Operands come before their users, so a whole expression folds in one sweep.
    let mut touched = Vec::new();
    for operation in instructions {
        let Some(block) = folder.block_to_fold_in(operation) else { continue };
        if let Some(inputs) = folder.translate(operation, block) {
            if host.wants_remarks(function) {
                let message = format!("folded {} into a phi", operation.mnemonic());
                host.remark(Remark::passed("Folded", operation, message));
            }
            touched.extend(operation.operands().filter_map(Value::as_phi));
            touched.push(folder.replace(operation, block, &inputs));
        } else if folder.budget == 0 {
            let message = "stopped: too many operations on wide phis".to_owned();
            host.remark(Remark::missed("Budget", operation, message));
            break;
        }
    }

    let changed = Changed::instructions_if(!touched.is_empty());
    clean_up(host, &dominance, touched);
    Ok(changed)
}

/// Removes those of the phis that folding has left unused or trivial.
fn clean_up<'ir>(host: Host<'ir>, dominance: &Dominance<'ir>, mut phis: Vec<Phi<'ir>>) {
    let mut seen = rustc_hash::FxHashSet::default();
    phis.retain(|&phi| seen.insert(phi));
    let is_unused = |phi: &mut Phi<'ir>| phi.uses().all(|operand| operand.user() == **phi);
    dead_code::erase(&Vec::from_iter(phis.extract_if(.., is_unused).map(|phi| *phi)));
    redundant_phis::remove(host, dominance, phis);
}

struct Folder<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    translator: Translator<'a, 'ir>,
    budget: usize,
}

#[derive(Clone, Copy)]
enum Input<'ir> {
    Simplified(Value<'ir>),
    /// An equal instruction, which may promise more than the folded one.
    StandIn(Instruction<'ir>),
}

impl<'ir> Folder<'_, 'ir> {
    /// The block of which each operand is a phi, or on entry to which it exists.
    fn block_to_fold_in(&self, operation: Instruction<'ir>) -> Option<Block<'ir>> {
        let phi_blocks = operation.operands().filter_map(Value::as_phi).map(|phi| phi.block());
        let block = operation
            .is_pure()
            .then_some(phi_blocks)?
            .max_by_key(|&block| self.dominance.rank(block))?;
        let is_known = |operand: Value<'ir>| {
            operand.as_phi().is_some_and(|phi| phi.block() == block)
                || self.dominance.is_available_in(operand, block)
        };
        // No constant can have a type such as `x86_amx`.
        let is_wanted = operation.uses().next().is_some() && operation.ty().fits_in_memory();
        (is_wanted && operation.operands().all(is_known)).then_some(block)
    }

    fn translate(
        &mut self,
        operation: Instruction<'ir>,
        block: Block<'ir>,
    ) -> Option<Vec<(Edge<'ir>, Input<'ir>)>> {
        let dominance = self.dominance;
        dominance.edges_into(block).map(|edge| Some((edge, self.input(operation, edge)?))).collect()
    }

    fn input(&mut self, operation: Instruction<'ir>, edge: Edge<'ir>) -> Option<Input<'ir>> {
        self.spend(1)?;
        if !self.dominance.is_reachable(edge.from) {
            return Some(Input::Simplified(operation.ty().poison()));
        }
        let translate = |operand| self.translator.translate(operand, edge)?.as_value();
        let operands: SmallVec<[_; 4]> =
            operation.operands().map(translate).collect::<Option<_>>()?;
        // Simplifying looks at all inputs of an operand that is a phi.
        self.spend(
            operands
                .iter()
                .filter_map(|operand| operand.as_phi())
                .map(Phi::incoming_count)
                .sum::<usize>()
                / 8,
        )?;
        match self.translator.simplify(operation, &operands, edge) {
            Some(value) if !value.is_computed_constant() => Some(Input::Simplified(value)),
            _ => self.translator.find_equal(operation, &operands, edge).map(Input::StandIn),
        }
    }

    fn spend(&mut self, amount: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(amount);
        (self.budget > 0).then_some(())
    }

    fn replace(
        &self,
        operation: Instruction<'ir>,
        block: Block<'ir>,
        inputs: &[(Edge<'ir>, Input<'ir>)],
    ) -> Phi<'ir> {
        let phi = Phi::prepend(block, operation.ty(), inputs.len());
        for &(edge, input) in inputs {
            let value = match input {
                Input::Simplified(value) => value,
                Input::StandIn(equal) => {
                    equal.intersect_annotations(operation);
                    equal.value()
                }
            };
            (0..self.dominance.edge_count(edge)).for_each(|_| phi.add_incoming(value, edge.from));
        }
        phi.set_location(operation.location());
        let name = operation.name();
        operation.replace_uses_with(phi.value());
        operation.erase();
        phi.set_name(&name);
        phi
    }
}
