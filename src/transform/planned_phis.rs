//! Turns the phis that SSA construction has planned into instructions.

use std::io::Write;

use index_vec::{IndexVec, index_vec};

use crate::graph::ssa::{AccessId, Definition, JoinId, Ssa, Variable};
use crate::llvm::{Cfg, Phi, Type, Value};

/// The instructions for the joins of an [`Ssa`].
pub struct PlannedPhis<'ir> {
    pub phis: IndexVec<JoinId, Phi<'ir>>,
}

impl<'ir> PlannedPhis<'ir> {
    /// Creates the phis, still without inputs. `model` gives each variable's type, and the value
    /// after which its phis are named: `name.0`, `name.1` and so on, down the function.
    pub fn create(
        cfg: &Cfg<'ir>,
        ssa: &Ssa,
        model: impl Fn(Variable) -> (Type<'ir>, Value<'ir>),
    ) -> Self {
        let mut phis = index_vec![None; ssa.joins.len()];
        let mut order: Vec<JoinId> = ssa.joins.indices().collect();
        // Each phi goes to the top of its block, so the last variable comes first.
        for own in order.chunk_by_mut(|&a, &b| ssa.joins[a].variable == ssa.joins[b].variable).rev()
        {
            let (ty, namesake) = model(ssa.joins[own[0]].variable);
            let mut name = namesake.name();
            let stem = name.len();
            if stem > 0 {
                own.sort_unstable_by_key(|&id| ssa.joins[id].block);
            }
            for (version, &id) in own.iter().enumerate() {
                let phi = Phi::prepend(cfg.block(ssa.joins[id].block), ty, ssa.inputs[id].len());
                if stem > 0 {
                    name.truncate(stem);
                    write!(name, ".{version}").expect("a vector takes any write");
                    phi.set_name(&name);
                }
                phis[id] = Some(phi);
            }
        }
        Self { phis: phis.into_iter().flatten().collect() }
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
            let predecessors = cfg.graph().predecessors(ssa.joins[id].block);
            for (&input, &from) in ssa.inputs[id].iter().zip(predecessors) {
                phi.add_incoming(self.value(input, || phi.ty(), &written), cfg.block(from));
            }
        }
    }
}
