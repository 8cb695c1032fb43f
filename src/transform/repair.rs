//! SSA repair: rewrites the uses of values that have been given several definitions.
//!
//! Each value is treated as a variable, its definitions as writes and its uses as reads, and
//! [`crate::graph::ssa`] does the rest for all of them in one batch.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::planned_phis::PlannedPhis;
use crate::analysis::{Dominance, Edge};
use crate::graph::ssa::{Access, AccessId, Definition, Form, Ssa, Variable};
use crate::graph::{DominatorTree, Node};
use crate::llvm::{Block, Cfg, Instruction, Phi, Record, Use, Value};

/// A batch of variables, each with its definitions.
///
/// Every use of a definition is made to read the definition that control passed last, through new
/// phis where needed. Where it passed none, the use reads `undef`.
#[derive(Default)]
pub struct Repair<'ir> {
    /// The first definition of each variable, which lends its type and name.
    originals: IndexVec<Variable, Value<'ir>>,
    definitions: Vec<(Variable, Value<'ir>)>,
    at_block_ends: Vec<(Variable, Value<'ir>, Block<'ir>)>,
    keeps_records: bool,
}

#[derive(Clone, Copy)]
enum Action<'ir> {
    Write(Value<'ir>),
    Read(Use<'ir>),
    /// An operand of a debug record, which must not cause a phi.
    Observe(Record<'ir>, u32),
}

#[derive(Clone, Copy)]
struct Event<'ir> {
    variable: Variable,
    node: Node,
    time: Time,
    action: Action<'ir>,
}

/// A place within a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Time {
    Start,
    /// Before or after the instruction with this index.
    Instruction(u32, Side),
    End,
    /// Where the phis of successors read.
    Leaving,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    After,
}

impl<'ir> Repair<'ir> {
    /// For definitions that are only copies of the first, which debug records can go on naming.
    pub(crate) fn of_copies() -> Self {
        Self { keeps_records: true, ..Self::default() }
    }

    /// Adds a variable whose first definition is `original`.
    ///
    /// # Panics
    /// If `original` is a token, or is neither an instruction nor an argument.
    pub fn add_variable(&mut self, original: Value<'ir>) -> Variable {
        assert!(original.is_local() && !original.ty().is_token(), "a phi cannot merge this value");
        let variable = self.originals.push(original);
        self.definitions.push((variable, original));
        variable
    }

    /// Makes an instruction another definition of `variable`, and of no other. Its uses are
    /// rewritten too.
    ///
    /// # Panics
    /// If its type is not the variable's.
    pub fn define(&mut self, variable: Variable, definition: Instruction<'ir>) {
        assert!(definition.ty() == self.originals[variable].ty(), "the types differ");
        self.definitions.push((variable, definition.value()));
    }

    /// Gives `variable` a value as control leaves `block`. The value must exist on all edges out of
    /// it, and its uses stay as they are.
    ///
    /// # Panics
    /// If its type is not the variable's.
    pub fn define_at_end(&mut self, variable: Variable, block: Block<'ir>, value: Value<'ir>) {
        assert!(value.ty() == self.originals[variable].ty(), "the types differ");
        self.at_block_ends.push((variable, value, block));
    }

    /// Rewrites the uses in reachable code, and returns the new phis.
    ///
    /// # Panics
    /// If a value or a block belongs to another function than that of `dominance`.
    pub fn apply(self, dominance: &Dominance<'ir>) -> Vec<Phi<'ir>> {
        let function = dominance.function();
        let is_foreign = |value: Value<'ir>| !value.is_at_home_in(function);
        let has_strangers = self.definitions.iter().any(|&(_, value)| is_foreign(value))
            || self
                .at_block_ends
                .iter()
                .any(|&(_, value, block)| is_foreign(value) || block.function() != function);
        assert!(!has_strangers, "a definition belongs to another function");

        // The result of an invoke is written on its normal edge, so that edge gets a node.
        let definitions = self.definitions.iter().filter_map(|(_, value)| value.as_instruction());
        let normal_edges: Vec<_> = definitions.filter_map(Edge::of_result).collect();
        if normal_edges.is_empty() {
            return self.apply_on(dominance.cfg(), dominance.tree(), &FxHashMap::default());
        }
        let sources: Vec<_> =
            normal_edges.iter().map(|edge| dominance.cfg().node(edge.from)).collect();
        let cfg = dominance.cfg().with_nodes_on_first_edges(&sources);
        let new_nodes = (dominance.graph().node_count()..).map(Node::new);
        let edge_nodes = normal_edges.into_iter().zip(new_nodes).collect();
        self.apply_on(&cfg, &DominatorTree::new(cfg.graph()), &edge_nodes)
    }

    fn apply_on(
        &self,
        cfg: &Cfg<'ir>,
        tree: &DominatorTree,
        edge_nodes: &FxHashMap<Edge<'ir>, Node>,
    ) -> Vec<Phi<'ir>> {
        let mut all = self.events(cfg, edge_nodes);
        all.retain(|event| tree.is_reachable(event.node));
        all.sort_by_key(|event| (tree.rank(event.node), event.time));
        let mut code = all.clone();
        code.retain(|event| !matches!(event.action, Action::Observe(..)));

        let ssa = self.plan(cfg, tree, &code);
        let planned = PlannedPhis::create(cfg, &ssa, |variable| self.originals[variable].ty());
        planned.name(&ssa, |variable| self.originals[variable]);
        planned.connect(cfg, &ssa, |write| code[write].written());
        for (event, &seen) in code.iter().zip(&ssa.reaching) {
            if let Action::Read(operand) = event.action {
                let ty = || operand.value().ty();
                let value = planned.value(seen, ty, |write| code[write].written());
                // Setting it again would reorder the value's uses, which later passes can see.
                if value != operand.value() {
                    operand.set(value);
                }
            }
        }
        if all.len() > code.len() {
            let joins = ssa.joins.iter().map(|join| (join.variable, join.block));
            self.rewrite_records(
                cfg,
                tree,
                &all,
                &joins.zip(planned.phis.iter().copied()).collect(),
            );
        }
        planned.phis.raw
    }

    /// Plans again with the records as reads. One that needs a phi which the code does not need
    /// loses its value.
    fn rewrite_records(
        &self,
        cfg: &Cfg<'ir>,
        tree: &DominatorTree,
        events: &IndexVec<AccessId, Event<'ir>>,
        phis: &FxHashMap<(Variable, Node), Phi<'ir>>,
    ) {
        let ssa = self.plan(cfg, tree, events);
        for (event, &seen) in events.iter().zip(&ssa.reaching) {
            let Action::Observe(record, index) = event.action else { continue };
            let value = match seen {
                Definition::Write(write) => Some(events[write].written()),
                Definition::Join(join) => {
                    phis.get(&(event.variable, ssa.joins[join].block)).map(|phi| phi.value())
                }
                Definition::Unwritten | Definition::Unreachable => None,
            };
            record
                .set_operand(index, value.unwrap_or(self.originals[event.variable].ty().poison()));
        }
    }

    fn plan(
        &self,
        cfg: &Cfg<'ir>,
        tree: &DominatorTree,
        events: &IndexVec<AccessId, Event<'ir>>,
    ) -> Ssa {
        let access = |event: &Event<'ir>| Access {
            variable: event.variable,
            block: tree.rank(event.node).expect("events are reachable"),
            is_write: matches!(event.action, Action::Write(_)),
        };
        let accesses: IndexVec<AccessId, _> = events.iter().map(access).collect();
        Ssa::new(cfg.graph(), tree, self.originals.len(), &accesses, Form::Pruned)
    }

    fn events(
        &self,
        cfg: &Cfg<'ir>,
        edge_nodes: &FxHashMap<Edge<'ir>, Node>,
    ) -> IndexVec<AccessId, Event<'ir>> {
        let mut indices = FxHashMap::default();
        let mut beside = |instruction: Instruction<'ir>, side| {
            if !indices.contains_key(&instruction) {
                indices.extend(instruction.block().instructions().zip(0..));
            }
            (cfg.node(instruction.block()), Time::Instruction(indices[&instruction], side))
        };
        let node_of =
            |edge: Edge<'ir>| edge_nodes.get(&edge).copied().unwrap_or(cfg.node(edge.from));

        let mut events = IndexVec::new();
        let mut add = |variable, (node, time), action| {
            events.push(Event { variable, node, time, action });
        };
        for &(variable, value) in &self.definitions {
            let place = match value.as_instruction().map(|source| (source, Edge::of_result(source)))
            {
                Some((_, Some(normal))) => (node_of(normal), Time::Start),
                Some((instruction, None)) => beside(instruction, Side::After),
                None => (Node::new(0), Time::Start),
            };
            add(variable, place, Action::Write(value));
            for operand in value.uses() {
                let place = match Edge::of_use(operand) {
                    Some(edge) => (node_of(edge), Time::Leaving),
                    None => beside(operand.user(), Side::Before),
                };
                add(variable, place, Action::Read(operand));
            }
            if self.keeps_records {
                continue;
            }
            for record in value.debug_users() {
                for index in record.indices_of(value) {
                    add(
                        variable,
                        beside(record.place(), Side::Before),
                        Action::Observe(record, index),
                    );
                }
            }
        }
        for &(variable, value, block) in &self.at_block_ends {
            add(variable, (cfg.node(block), Time::End), Action::Write(value));
        }
        events
    }
}

impl<'ir> Event<'ir> {
    fn written(&self) -> Value<'ir> {
        match self.action {
            Action::Write(value) => value,
            Action::Read(_) | Action::Observe(..) => unreachable!("only writes reach a read"),
        }
    }
}
