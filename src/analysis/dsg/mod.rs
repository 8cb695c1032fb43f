//! The data-structure graph: what points to what, soundly, in a program of which only part is known.
//!
//! It follows Lattner, Lenharth and Adve, "Making Context-sensitive Points-to Analysis with Heap
//! Cloning Practical for the Real World" (2007), but by inclusion rather than unification:
//!
//! 1. Each function is read into statements about pointers.
//! 2. The module is solved as one, which resolves indirect calls.
//! 3. The components of the call graph are solved one by one, callees first. Each call gets its own
//!    copy of its callee's summary, and so its own heap nodes.
//!
//! `reader` makes a `program` of a function, by its `layout` and the `contracts` of its calls. The
//! `solver` takes a `unit` of those, down to each `offset`. The result is a `summary` for callers, a
//! `graph` for users, and `footprints` and `aliases` for the `tracker`.

mod aliases;
mod contracts;
mod footprints;
mod graph;
mod layout;
mod offset;
mod program;
mod reader;
mod solver;
mod summary;
mod tracker;
mod unit;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use aliases::Collector;
pub use graph::{CallNode, Cell, Graph, Kind, Node, NodeId};
pub use offset::{Extent, Offset};
use program::{FunctionId, Program, Target};
pub(crate) use tracker::TrackedAliases;
use unit::{Surroundings, Unit};

use crate::graph::{Components, Lists, Node as Caller};
use crate::llvm::{Function, Module};

/// More functions that call each other are solved one at a time, and take calls of those that are
/// not yet summarized for unknown.
const MAX_RECURSIVE_FUNCTIONS: usize = 8;
/// An indirect call with more callees counts as unknown.
const MAX_CALLEES: usize = 8;

/// The graphs of a module's functions. They hold until the IR changes.
pub struct DataStructures<'ir> {
    program: Program<'ir>,
    surroundings: Surroundings<'ir>,
    /// The functions with which each is solved.
    groups: IndexVec<FunctionId, Vec<FunctionId>>,
    collapses: Vec<(Function<'ir>, &'static str)>,
}

impl<'ir> DataStructures<'ir> {
    /// Analyses `module`.
    pub fn new(module: Module<'ir>) -> Self {
        Self::solve(module, |_| {})
    }

    /// Also gives the answers to alias queries.
    pub(crate) fn with_aliases(module: Module<'ir>) -> (Self, TrackedAliases) {
        let mut collector: Option<Collector<'ir>> = None;
        let structures = Self::solve(module, |unit| match &mut collector {
            Some(collector) => collector.add(unit),
            None => collector = Some(Collector::new(unit)),
        });
        let (aliases, facts) = collector.expect("the module is a unit").finish();
        (structures, TrackedAliases::new(aliases, &facts))
    }

    /// Shows `visit` the module's unit, and then the others.
    fn solve(module: Module<'ir>, mut visit: impl FnMut(&Unit<'_, 'ir>)) -> Self {
        let program = Program::new(module, module.functions().collect());
        let (mut surroundings, mut collapses) = (Surroundings::default(), Vec::new());
        surroundings.summaries.resize_with(program.functions.len(), || None);
        let whole = Unit::of_module(&program);
        visit(&whole);
        let calls = resolve_calls(&whole, &mut surroundings);
        if whole.solver.has_collapsed {
            collapses.extend(
                program.functions.first().map(|&first| (first, "nodes of the whole module")),
            );
        }
        drop(whole);

        let mut groups = index_vec![Vec::new(); program.functions.len()];
        for (_, nodes) in Components::new(&calls).iter() {
            let ids: Vec<_> = nodes.iter().map(|node| FunctionId::new(node.index())).collect();
            let is_small = ids.len() <= MAX_RECURSIVE_FUNCTIONS;
            collapses.extend(
                (!is_small).then(|| (program.functions[ids[0]], "the calls of a large recursion")),
            );
            for group in ids.chunks(if is_small { ids.len() } else { 1 }) {
                let mut unit = Unit::of_functions(&program, group, &surroundings);
                visit(&unit);
                collapses.extend(
                    unit.solver
                        .has_collapsed
                        .then(|| (program.functions[group[0]], "nodes of its graph")),
                );
                for (place, &id) in group.iter().enumerate() {
                    let (summary, is_cut) = unit.summarize(place);
                    collapses
                        .extend(is_cut.then(|| (program.functions[id], "nodes of its summary")));
                    (surroundings.summaries[id], groups[id]) = (summary, group.to_vec());
                }
            }
        }
        Self { program, surroundings, groups, collapses }
    }

    /// The graph of one of the module's functions, with what its callees do. Each call solves it anew.
    pub fn graph(&self, function: Function<'ir>) -> Graph<'ir> {
        let id = self.program.ids[&function.global()];
        let callees = |call| {
            let ids = self.surroundings.callees.get(&call).into_iter().flatten();
            ids.map(|&id| self.program.functions[id].value()).collect()
        };
        Graph::new(
            &Unit::of_functions(&self.program, &self.groups[id], &self.surroundings),
            id,
            callees,
        )
    }

    /// Where a budget made the analysis give up precision, and on what.
    pub fn collapses(&self) -> &[(Function<'ir>, &'static str)] {
        &self.collapses
    }
}

impl<'ir> Graph<'ir> {
    /// The graph of a function alone. Of other functions only their declarations count.
    pub fn local(function: Function<'ir>) -> Self {
        let (program, id) =
            (Program::new(function.module(), index_vec![function]), FunctionId::new(0));
        Self::new(&Unit::of_functions(&program, &[id], &Surroundings::default()), id, |_| {
            Vec::new()
        })
    }
}

/// Notes the callees of indirect calls, and returns the call graph.
fn resolve_calls<'ir>(
    whole: &Unit<'_, 'ir>,
    surroundings: &mut Surroundings<'ir>,
) -> Lists<Caller, Caller> {
    let mut calls = Lists::default();
    for member in &whole.members {
        let mut all = Vec::new();
        for (site, deeds) in whole.program.bodies[member.id].calls.iter().zip(member.deeds + 1..) {
            let callees = &whole.deeds[deeds].callees;
            if let Target::Indirect(_) = site.target {
                if whole.is_unresolved(deeds) || callees.len() > MAX_CALLEES {
                    continue;
                }
                let mut ids: SmallVec<_> =
                    callees.iter().map(|&place| whole.members[place].id).collect();
                ids.sort_unstable();
                surroundings.callees.insert(site.call.instruction(), ids);
            }
            all.extend(callees.iter().map(|&place| Caller::new(place)));
        }
        calls.push(all);
    }
    calls
}
