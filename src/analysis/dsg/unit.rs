//! Some functions that are solved together, with the summaries of what else they call.

use std::collections::VecDeque;
use std::iter::zip;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::layout::{holds_pointers, is_public};
use super::offset::Offset;
use super::program::{
    Action, Body, CallSite, FunctionId, Holder, Pointer, Program, Source, Statement, Target,
};
use super::reader::is_what_it_seems;
use super::solver::{Event, ObjectId, Reach, Solver, UNKNOWN};
use crate::llvm::{Global, Instruction};

/// A unit with shadows needs initializers only to show them, and reads this many statements of them.
const MAX_INITIALIZER_STATEMENTS: usize = 200;

/// What is known of the functions outside a unit.
#[derive(Default)]
pub(super) struct Surroundings<'ir> {
    pub summaries: IndexVec<FunctionId, Option<Body<'ir>>>,
    /// All that an indirect call may run, if that is known.
    pub callees: FxHashMap<Instruction<'ir>, SmallVec<[FunctionId; 2]>>,
}

/// What a call does, or a function apart from its calls.
#[derive(Default)]
pub(super) struct Deeds {
    /// Each address, and whether it is written.
    pub accesses: Vec<(Holder, bool)>,
    /// The members that it calls.
    pub callees: SmallVec<[usize; 1]>,
    /// Whether code may run that the analysis does not see.
    pub yields: bool,
}

pub(super) struct Member {
    pub id: FunctionId,
    /// Where its body's holders start.
    pub base: Holder,
    /// Where its deeds start: first its own, then those of each call.
    pub deeds: usize,
}

pub(super) struct Unit<'a, 'ir> {
    pub program: &'a Program<'ir>,
    pub solver: Solver<'ir>,
    pub members: Vec<Member>,
    pub deeds: Vec<Deeds>,
    pub globals: FxHashMap<Global<'ir>, ObjectId>,
    /// For an object of a summary, the call that it was copied for.
    pub clones: FxHashMap<ObjectId, Instruction<'ir>>,
    pub is_whole_module: bool,
    places: FxHashMap<FunctionId, usize>,
    uninitialized: VecDeque<Global<'ir>>,
    /// The member and the index of the call, by the index of its deeds.
    indirect_calls: FxHashMap<usize, (usize, usize)>,
    resolved: FxHashSet<(usize, Option<FunctionId>)>,
}

impl<'a, 'ir> Unit<'a, 'ir> {
    /// Solves the module as one. Each allocation is one object, whoever asks for it.
    pub fn of_module(program: &'a Program<'ir>) -> Self {
        let mut unit = Self::new(program, &Vec::from_iter(program.functions.indices()), true);
        for global in program.module.globals() {
            let object = unit.global(global);
            let is_opaque = program
                .ids
                .get(&global)
                .is_some_and(|&id| !is_what_it_seems(program.functions[id]));
            if is_opaque || is_public(program.module, global) {
                unit.solver.let_escape(object);
            }
        }
        unit.solve(&Surroundings::default(), usize::MAX)
    }

    /// Solves functions whose callers are not known. Their arguments point to shadows.
    pub fn of_functions(
        program: &'a Program<'ir>,
        ids: &[FunctionId],
        surroundings: &Surroundings<'ir>,
    ) -> Self {
        let mut unit = Self::new(program, ids, false);
        for &Member { id, base, .. } in &unit.members {
            for (argument, parameter) in
                program.functions[id].arguments().zip(&program.bodies[id].parameters)
            {
                if let Some(parameter) = *parameter {
                    let shadow = unit.solver.add_object(Source::Argument(argument), Reach::Exposed);
                    unit.solver.point(base + parameter, shadow, Offset::ZERO);
                }
            }
        }
        unit.solve(surroundings, MAX_INITIALIZER_STATEMENTS)
    }

    fn new(program: &'a Program<'ir>, ids: &[FunctionId], is_whole_module: bool) -> Self {
        let (mut solver, mut deeds) = (Solver::new(!is_whole_module), Vec::new());
        let enrol = |&id: &FunctionId| {
            let member = Member {
                id,
                base: solver.add_holders(program.bodies[id].holders),
                deeds: deeds.len(),
            };
            deeds.resize_with(deeds.len() + 1 + program.bodies[id].calls.len(), Deeds::default);
            member
        };
        let (members, places) =
            (ids.iter().map(enrol).collect(), zip(ids.iter().copied(), 0..).collect());
        let (globals, clones, uninitialized, indirect_calls, resolved) = Default::default();
        Self {
            program,
            solver,
            members,
            deeds,
            globals,
            clones,
            is_whole_module,
            places,
            uninitialized,
            indirect_calls,
            resolved,
        }
    }

    fn solve(mut self, surroundings: &Surroundings<'ir>, mut initializer_budget: usize) -> Self {
        (0..self.members.len()).for_each(|place| self.add_member(place, surroundings));
        while let Some(global) = self.uninitialized.pop_front().filter(|_| initializer_budget > 0) {
            let body = self.program.initializer(global, initializer_budget);
            let statements = &body.statements[..body.statements.len().min(initializer_budget)];
            initializer_budget -= statements.len();
            let base = self.solver.add_holders(body.holders);
            self.add(statements, base, None);
        }
        self.settle();
        self
    }

    pub fn settle(&mut self) {
        while let Some(event) = self.solver.advance() {
            let (Event::Escaped(object) | Event::Calls(_, object)) = event;
            let global = match self.solver.objects[object].source {
                Source::Global(global) if self.is_whole_module => Some(global),
                _ => None,
            };
            match event {
                Event::Escaped(_) => {
                    _ = global
                        .and_then(|global| self.program.ids.get(&global))
                        .inspect(|&&id| self.open(id))
                }
                Event::Calls(deeds, _) => {
                    let (place, index) = self.indirect_calls[&deeds];
                    let Member { id, base, .. } = self.members[place];
                    let site = &self.program.bodies[id].calls[index];
                    let callee = global.and_then(|global| self.program.callee(global, site.call));
                    if callee.is_none() {
                        self.solver.let_escape(object);
                    }
                    if self.resolved.insert((deeds, callee)) {
                        self.call(site, base, deeds, callee, &Surroundings::default());
                    }
                }
            }
        }
    }

    /// Lets anyone call a member.
    fn open(&mut self, id: FunctionId) {
        let (body, base) = (&self.program.bodies[id], self.members[self.places[&id]].base);
        body.parameters
            .iter()
            .flatten()
            .for_each(|&holder| self.solver.point(base + holder, UNKNOWN, Offset::ANY));
        body.result.inspect(|&result| self.solver.leak(base + result, Reach::Escaped));
    }

    fn global(&mut self, global: Global<'ir>) -> ObjectId {
        *self.globals.entry(global).or_insert_with(|| {
            self.uninitialized.push_back(global);
            let reach = if self.is_whole_module { Reach::Private } else { Reach::Exposed };
            self.solver.add_object(Source::Global(global), reach)
        })
    }

    fn add_member(&mut self, place: usize, surroundings: &Surroundings<'ir>) {
        let Member { id, base, deeds: own } = self.members[place];
        let (body, mut done) = (&self.program.bodies[id], 0);
        for (index, site) in body.calls.iter().enumerate() {
            let deeds = own + 1 + index;
            self.add(&body.statements[done..site.statements.start], base, Some(own));
            self.add(&body.statements[site.statements.clone()], base, Some(deeds));
            done = site.statements.end;
            match site.target {
                Target::Described => {}
                Target::Direct(callee) => self.call(site, base, deeds, Some(callee), surroundings),
                Target::Indirect(called) if self.is_whole_module => {
                    self.indirect_calls.insert(deeds, (place, index));
                    self.solver.watch_call(base + called.holder, deeds);
                }
                Target::Indirect(_) => match surroundings.callees.get(&site.call.instruction()) {
                    Some(callees) => callees.iter().for_each(|&callee| {
                        self.call(site, base, deeds, Some(callee), surroundings)
                    }),
                    None => self.call(site, base, deeds, None, surroundings),
                },
            }
        }
        self.add(&body.statements[done..], base, Some(own));
    }

    fn add(&mut self, statements: &[Statement<'ir>], base: Holder, deeds: Option<usize>) {
        for &statement in statements {
            match statement {
                Statement::Address(holder, source) => {
                    let object = match source {
                        Source::Global(global) => self.global(global),
                        Source::Stack(_) | Source::Heap(_) => {
                            self.solver.add_object(source, Reach::Private)
                        }
                        Source::Returned(_) if !self.is_whole_module => {
                            self.solver.add_object(source, Reach::Escaped)
                        }
                        _ => UNKNOWN,
                    };
                    self.solver.point(base + holder, object, Offset::ZERO);
                }
                Statement::Copy(to, from) => self.solver.copy(base + to, rebased(from, base)),
                Statement::Access(address, size, action) => {
                    let action = match action {
                        Action::Load(to) => Action::Load(base + to),
                        Action::Store(value) => Action::Store(rebased(value, base)),
                        other => other,
                    };
                    self.solver.access(rebased(address, base), size, action);
                    deeds.inspect(|&it| {
                        self.deeds[it].accesses.push((base + address.holder, action.writes()))
                    });
                }
                Statement::Escape(holder) => self.solver.leak(base + holder, Reach::Escaped),
                // Any other unit takes its arguments for shadows anyway.
                Statement::Lend(holder) if self.is_whole_module => {
                    self.solver.leak(base + holder, Reach::Escaped)
                }
                Statement::Lend(_) => {}
                Statement::Yield => _ = deeds.inspect(|&index| self.deeds[index].yields = true),
            }
        }
    }

    /// Binds a call to a member, to a new copy of a summary, or else to nothing that is known.
    fn call(
        &mut self,
        site: &CallSite<'ir>,
        base: Holder,
        deeds: usize,
        callee: Option<FunctionId>,
        surroundings: &Surroundings<'ir>,
    ) {
        let unknown;
        let (body, inner) = if let Some(&place) = callee.and_then(|id| self.places.get(&id)) {
            self.deeds[deeds].callees.push(place);
            (&self.program.bodies[self.members[place].id], self.members[place].base)
        } else {
            let body = match callee.and_then(|id| surroundings.summaries.get(id)?.as_ref()) {
                Some(summary) => summary,
                None => {
                    unknown = unknown_callee(site.call.instruction());
                    &unknown
                }
            };
            let (inner, first_object) =
                (self.solver.add_holders(body.holders), self.solver.objects.len());
            self.add(&body.statements, inner, Some(deeds));
            let new = (first_object..self.solver.objects.len()).map(ObjectId::new);
            self.clones.extend(new.map(|object| (object, site.call.instruction())));
            (body, inner)
        };
        for (index, argument) in site.arguments.iter().enumerate() {
            match (
                argument.map(|pointer| rebased(pointer, base)),
                body.parameters.get(index).copied().flatten(),
            ) {
                (Some(argument), Some(parameter)) => self.solver.copy(inner + parameter, argument),
                (Some(argument), None) => self.solver.leak(argument.holder, Reach::Escaped),
                (None, _) => {}
            }
        }
        if let Some((to, from)) = site.result.zip(body.result) {
            self.solver.copy(base + to, (inner + from).into());
        }
    }

    /// Whether an indirect call, by the index of its deeds, may run what the analysis does not see.
    pub fn is_unresolved(&self, deeds: usize) -> bool {
        self.resolved.contains(&(deeds, None)) || self.deeds[deeds].callees.is_empty()
    }
}

fn rebased(pointer: Pointer, base: Holder) -> Pointer {
    Pointer { holder: base + pointer.holder, ..pointer }
}

/// It has no parameters, so all arguments escape.
fn unknown_callee(call: Instruction<'_>) -> Body<'_> {
    let mut body = Body::default();
    body.result = holds_pointers(call.ty()).then(|| body.address_of(Source::Returned(call)));
    body.statements.push(Statement::Yield);
    body
}
