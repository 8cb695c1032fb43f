//! The `check` parameter: runs the function as it was and as it is, and compares what they do.
//!
//! The checker knows nothing of slices. It copies both functions into plain data and interprets
//! them in lockstep, on bits that are known, undef or poison. What it does not understand is an
//! *event*: both functions must come to it, the new one with operands and visible memory that
//! refine the old one's, and both get the same arbitrary result. A run ends where the original has
//! undefined behaviour.
//!
//! The [`reader`] makes a [`program`] of each function. [`lockstep`] runs a [`machine`] for each
//! along the [`routes`]. That computes on [`bits`] by [`formulas`], and keeps them in [`memory`] by
//! their [`layout`].

mod bits;
mod formulas;
mod layout;
mod lockstep;
mod machine;
mod memory;
mod program;
mod reader;
mod routes;

use rustc_hash::FxHashSet;

use bits::{Id, NO_ID};
use lockstep::Fault;
use machine::Facts;
use program::Program;
use reader::Ids;

use crate::llvm::{Function, Instruction, Observer, Value, ValueId, Watched};

/// A function as it was before the pass.
pub struct Witness<'ir> {
    program: Program,
    ids: Ids<'ir>,
    /// A new instruction may get the address of one of these.
    erased: Watched<Erased>,
}

#[derive(Default)]
struct Erased(FxHashSet<ValueId>);

impl Observer for Erased {
    fn deleted(&mut self, value: ValueId) {
        self.0.insert(value);
    }
}

impl<'ir> Witness<'ir> {
    pub fn record(function: Function<'ir>) -> Self {
        let mut ids = Ids::default();
        let program = reader::read(function, None, &mut ids);
        let instructions = function.instructions().map(Instruction::value);
        Self { program, ids, erased: Watched::new(Erased::default(), instructions) }
    }

    /// Fails if some run shows that the function no longer does what it did.
    pub fn verify(self, function: Function<'ir>) -> Result<(), String> {
        let Self { program, mut ids, erased } = self;
        ids.retain(|value, _| !erased.get().0.contains(&value.id()));
        verify(&program, function, ids)
    }
}

/// Checks `after` as if a pass had made it out of `before`, in the same module. `kept` pairs each
/// argument, and each instruction that stayed, with its counterpart. This is for tests of the checker.
pub fn verify_rewrite<'ir>(
    before: Function<'ir>,
    after: Function<'ir>,
    kept: &[(Value<'ir>, Value<'ir>)],
) -> Result<(), String> {
    let Witness { program, mut ids, .. } = Witness::record(before);
    for (old, new) in kept {
        ids.insert(*new, ids[old]);
    }
    verify(&program, after, ids)
}

fn verify<'ir>(before: &Program, function: Function<'ir>, mut ids: Ids<'ir>) -> Result<(), String> {
    let after = reader::read(function, Some(before), &mut ids);
    let is_old = |&id: &Id| (id as usize) < before.layouts.len();
    let kept = after.steps().map(|step| step.id).filter(is_old).chain([NO_ID]);
    let never_poison = before.never_poison.iter().chain(&after.never_poison);
    let facts = Facts {
        kept: kept.map(|id| id as usize).collect(),
        never_poison: never_poison.map(|&id| id as usize).collect(),
    };
    lockstep::compare(before, &after, &facts).map_err(|fault| explain(fault, function, &ids))
}

fn explain<'ir>(fault: Fault, function: Function<'ir>, ids: &Ids<'ir>) -> String {
    let find =
        |id| match function.instructions().find(|instruction| ids[&instruction.value()] == id) {
            Some(instruction) => Some(format!(
                "'{}'",
                Vec::from_iter(instruction.spell().lines().map(str::trim)).join(" ")
            )),
            None => (id == NO_ID).then(|| "a volatile access".to_owned()),
        };
    let name = |id| find(id).unwrap_or_else(|| "an erased instruction".to_owned());
    match fault {
        Fault::Undefined(id) => {
            format!("{} has undefined behaviour where the original has none", name(id))
        }
        Fault::Order { expected, opcode, found } => {
            let expected = find(expected).unwrap_or_else(|| format!("an erased {opcode:?}"));
            format!("{} runs where the original runs {expected}", name(found))
        }
        Fault::Operand { event, index, old, new } => {
            format!("operand {index} of {} is {new}, but was {old}", name(event))
        }
        Fault::OperandProvenance { event, index } => {
            format!("operand {index} of {} has lost its provenance", name(event))
        }
        Fault::AccessProvenance(id) => {
            format!("the address of {} has lost its provenance", name(id))
        }
        Fault::Memory { event, object, address, old, new } => {
            let place = match object {
                NO_ID => "a byte outside the allocas".to_owned(),
                _ => format!("byte {address} of {}", name(object)),
            };
            format!("at {}, {place} is {new}, but was {old}", name(event))
        }
    }
}
