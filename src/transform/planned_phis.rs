//! Turns the phis that SSA construction has planned into instructions.

use std::io::Write;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::graph::ssa::{AccessId, Definition, Join, JoinId, Ssa, Variable};
use crate::llvm::{Cfg, Instruction, Location, Phi, Type, Value};

/// The instructions for the joins of an [`Ssa`].
pub struct PlannedPhis<'ir> {
    pub phis: IndexVec<JoinId, Phi<'ir>>,
}

impl<'ir> PlannedPhis<'ir> {
    /// Creates the phis, still without inputs and names.
    pub fn create(cfg: &Cfg<'ir>, ssa: &Ssa, ty: impl Fn(Variable) -> Type<'ir>) -> Self {
        // Each phi goes to the top of its block, so the last variable comes first.
        let create = |(id, join): (JoinId, &Join)| {
            Phi::prepend(cfg.block(join.block), ty(join.variable), ssa.inputs[id].len())
        };
        let mut phis: IndexVec<_, _> = ssa.joins.iter_enumerated().rev().map(create).collect();
        phis.reverse();
        Self { phis }
    }

    /// Names each variable's phis after a value: `name.0`, `name.1` and so on, down the function.
    pub fn name(&self, ssa: &Ssa, namesake: impl Fn(Variable) -> Value<'ir>) {
        let mut phis = self.phis.iter();
        for own in ssa.joins.raw.chunk_by(|a, b| a.variable == b.variable) {
            let own_phis = own.iter().map(|join| join.block).zip(&mut phis);
            let mut name = namesake(own[0].variable).name();
            let stem = name.len();
            if stem == 0 {
                own_phis.for_each(drop);
                continue;
            }
            let mut in_order: SmallVec<[_; 8]> = own_phis.collect();
            in_order.sort_unstable_by_key(|&(block, _)| block);
            for (version, (_, phi)) in in_order.into_iter().enumerate() {
                name.truncate(stem);
                write!(name, ".{version}").expect("a vector takes any write");
                phi.set_name(&name);
            }
        }
    }

    /// The value of a definition, given those of the writes. `ty` is the variable's type.
    pub fn value(
        &self,
        definition: Definition,
        ty: impl FnOnce() -> Type<'ir>,
        written: impl FnOnce(AccessId) -> Value<'ir>,
    ) -> Value<'ir> {
        match definition {
            Definition::Write(write) => written(write),
            Definition::Join(join) => self.phis[join].value(),
            Definition::Unwritten => ty().undef(),
            Definition::Unreachable => ty().poison(),
        }
    }

    /// Gives each phi one input for each edge.
    pub fn connect(&self, cfg: &Cfg<'ir>, ssa: &Ssa, written: impl Fn(AccessId) -> Value<'ir>) {
        for (id, &phi) in self.phis.iter_enumerated() {
            connect_phi(cfg, ssa, id, phi, |input| self.value(input, || phi.ty(), &written));
        }
    }
}

/// Gives the phi of a join one input for each edge.
#[inline]
pub fn connect_phi<'ir>(
    cfg: &Cfg<'ir>,
    ssa: &Ssa,
    id: JoinId,
    phi: Phi<'ir>,
    mut value: impl FnMut(Definition) -> Value<'ir>,
) {
    let predecessors = cfg.graph().predecessors(ssa.joins[id].block);
    for (&input, &from) in ssa.inputs[id].iter().zip(predecessors) {
        phi.add_incoming(value(input), cfg.block(from));
    }
}

/// Gives each phi that exists the merged location of the writes that it joins.
pub fn locate_phis<'ir>(
    ssa: &Ssa,
    of_write: impl Fn(AccessId) -> Option<Location<'ir>>,
    phi: impl Fn(JoinId) -> Option<Phi<'ir>>,
) {
    let mut locations = index_vec![None; ssa.joins.len()];
    // A phi is planned after one that asked for it, so going backwards meets most inputs first.
    for (id, inputs) in ssa.inputs.iter().rev() {
        let Some(phi) = phi(id) else { continue };
        let known = inputs.iter().filter_map(|&input| match input {
            Definition::Write(write) => of_write(write),
            Definition::Join(join) => locations[join],
            Definition::Unwritten | Definition::Unreachable => None,
        });
        let merged: Option<Location<'ir>> = known.reduce(|a, b| a.merge(b).unwrap_or(a));
        if merged.is_some() {
            phi.set_location(merged);
        }
        locations[id] = merged;
    }
}

/// Calls `describe` for each join with the place after its block's phis, where its debug records go.
/// Joins of one block must follow each other, since finding that place takes a walk over the phis.
pub fn describe_joins<'ir>(
    cfg: &Cfg<'ir>,
    ssa: &Ssa,
    joins: &[JoinId],
    mut describe: impl FnMut(JoinId, Instruction<'ir>),
) {
    for together in joins.chunk_by(|&a, &b| ssa.joins[a].block == ssa.joins[b].block) {
        if let Some(place) = cfg.block(ssa.joins[together[0]].block).first_insertion_point() {
            together.iter().for_each(|&id| describe(id, place));
        }
    }
}
