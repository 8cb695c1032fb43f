//! Assumes that nothing reads a store which the next trip overwrites, such as the zero that ends a
//! string. Only the last trip of a run then makes it, and the loop can be vectorised.

use super::assumption::{Assumption, FastCopy};
use super::dependences::Ranges;
use crate::analysis::loops::Access;
use crate::analysis::loops::claims::{Claim, MemoryOperand};
use crate::analysis::loops::memory::{AddRec, Separation};
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::Algebra;
use crate::llvm::{Instruction, Names};

pub struct Terminator<'ir> {
    pub store: Instruction<'ir>,
    overwriter: Instruction<'ir>,
    readers: Vec<Separation<'ir>>,
}

/// It is the last store among the accesses that are `left` in a run with no exit but at its end.
pub fn find<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    ranges: &mut Ranges<'ir>,
    left: &[Access<'ir>],
) -> Option<(Terminator<'ir>, Vec<RuntimeCheck>)> {
    let nest = algebra.nest;
    let is_inert = |access: &Access<'ir>| {
        access.plain_address().is_some() || access.instruction.is_droppable()
    };
    (nest.stops.is_empty() && left.iter().all(is_inert)).then_some(())?;
    let (stores, loads): (Vec<&Access<'ir>>, _) = left
        .iter()
        .filter(|access| access.plain_address().is_some())
        .partition(|access| access.effects.may_write);
    let (last, others) = stores.split_last()?;
    let mut on_each_trip = |access: &Access<'ir>| {
        nest.dominance
            .block_dominates(access.instruction.block(), nest.latch(nest.root))
            .then_some(())?;
        AddRec::of(algebra, access.instruction, nest.root)
    };
    let own = on_each_trip(last)?;
    let mut others = others.iter().filter_map(|other| on_each_trip(other));
    let other = others.find(|other| own.lead_over(other) == Some(1) && other.bytes >= own.bytes)?;

    let mut tests = RuntimeCheck::for_all(algebra, &own.assumed)?;
    tests.extend(RuntimeCheck::for_all(algebra, &other.assumed)?);
    let mut readers = Vec::new();
    for load in loads.iter().filter(|load| nest.aliases.touch(load.instruction, own.access).reads) {
        let operands = [own.access, load.instruction].map(MemoryOperand::of);
        readers.push(ranges.separate(algebra, operands, nest.root).ok()?);
    }
    tests.extend(readers.iter().flat_map(|reader| reader.runtime_checks.clone()));
    Some((Terminator { store: own.access, overwriter: other.access, readers }, tests))
}

impl<'ir> Assumption<'ir> for Terminator<'ir> {
    fn describe(&self, names: &Names<'ir>) -> String {
        format!("the store to {} is overwritten unread", names.of(self.store.operand(1)))
    }

    fn claims(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        let (root, store) = (copy.expander.algebra.nest.root, self.store);
        let claim =
            Claim::Overwritten { entry: copy.entry(root), store, overwriter: self.overwriter };
        self.readers
            .iter()
            .map(|reader| copy.claim_apart(root, &[store], reader))
            .chain([claim])
            .collect()
    }

    fn exploit(&self, copy: &mut FastCopy<'_, '_, 'ir>) {
        self.store.move_before(copy.counter.expect("only a run has one").end);
    }
}
