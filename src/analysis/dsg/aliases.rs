//! Answers to alias queries, in a form that holds no handle.
//!
//! There are two views of each pointer. That of the whole module knows what callers pass. That of
//! the function's own graph tells allocations apart by the call that asked for them. Each is sound,
//! so either may part two pointers.

use std::hash::Hash;

use index_vec::{Idx, IndexVec};
use rustc_hash::FxHashMap;

use super::footprints::{Footprint, Footprints};
use super::offset::{Extent, Offset};
use super::program::{FunctionId, Holder, Source};
use super::solver::{ObjectId, Reach};
use super::unit::Unit;
use crate::graph::index_type;
use crate::llvm::{Global, MemoryLocation, Value};

index_type! {
    struct SetId
}

index_type! {
    pub(super) struct FactId
}

/// Some memory, as one view has it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Set {
    /// Sorted, and without shadows. Globals have the same numbers in all units.
    objects: Box<[(ObjectId, Offset)]>,
    has_shadow: bool,
    /// Whether a shadow may be one of its objects.
    is_exposed: bool,
}

/// What one view knows of a value.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct View {
    targets: Option<(SetId, Offset)>,
    /// For a call, what it may read and what it may write.
    footprints: [Option<SetId>; 2],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Fact {
    /// That of the module, and that of the function.
    views: [View; 2],
    /// A constant has none.
    function: Option<FunctionId>,
}

#[derive(Default)]
pub(super) struct Aliases {
    sets: IndexVec<SetId, Set>,
    facts: IndexVec<FactId, Fact>,
}

/// Some memory, with the fact about its pointer.
pub(super) type Place<'ir> = (FactId, MemoryLocation<'ir>);

impl Aliases {
    /// The pairs of views that may be compared.
    fn views(&self, a: FactId, b: FactId) -> impl Iterator<Item = (View, View)> {
        let (a, b) = (self.facts[a], self.facts[b]);
        let is_one_function = a.function.zip(b.function).is_none_or(|(a, b)| a == b);
        a.views.into_iter().zip(b.views).take(1 + usize::from(is_one_function))
    }

    pub fn are_apart(&self, (of_a, a): Place<'_>, (of_b, b): Place<'_>) -> bool {
        self.views(of_a, of_b).any(|(x, y)| {
            let Some(((x, x_shift), (y, y_shift))) = x.targets.zip(y.targets) else { return false };
            let extent = |location: MemoryLocation<'_>, offset| {
                if location.may_lie_before {
                    Extent::ALL
                } else {
                    Extent::new(offset, location.size)
                }
            };
            !self.may_meet(x, y, |x, y| extent(a, x + x_shift).overlaps(extent(b, y + y_shift)))
        })
    }

    /// Whether a call may read what a pointer leads to, and whether it may write it.
    pub fn touches(&self, call: FactId, pointer: FactId) -> [bool; 2] {
        [0, 1].map(|kind| {
            self.views(call, pointer).all(|(call, pointer)| {
                call.footprints[kind]
                    .zip(pointer.targets)
                    .is_none_or(|(a, (b, _))| self.may_meet(a, b, |_, _| true))
            })
        })
    }

    fn may_meet(&self, a: SetId, b: SetId, overlap: impl Fn(Offset, Offset) -> bool) -> bool {
        let (a, b) = (&self.sets[a], &self.sets[b]);
        let (few, is_swapped) =
            if a.objects.len() <= b.objects.len() { (a, false) } else { (b, true) };
        let many = if is_swapped { a } else { b };
        let meets = |&(object, x): &(ObjectId, Offset)| {
            let found = many.objects.binary_search_by_key(&object, |&(other, _)| other);
            found
                .map(|index| many.objects[index].1)
                .is_ok_and(|y| if is_swapped { overlap(y, x) } else { overlap(x, y) })
        };
        a.has_shadow && b.is_exposed
            || b.has_shadow && a.is_exposed
            || few.objects.iter().any(meets)
    }
}

/// Numbers things, and gives equal ones the same number.
struct Table<I: Idx, T>(FxHashMap<T, I>);

impl<I: Idx, T: Hash + Eq> Table<I, T> {
    fn number(&mut self, item: T) -> I {
        let next = I::from_usize(self.0.len());
        *self.0.entry(item).or_insert(next)
    }

    fn into_list(self) -> IndexVec<I, T> {
        let mut items = Vec::from_iter(self.0);
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item).collect()
    }
}

/// Gathers the views of the module's unit, and then of the others.
pub(super) struct Collector<'ir> {
    sets: Table<SetId, Set>,
    facts: FxHashMap<Value<'ir>, Fact>,
    globals: FxHashMap<Global<'ir>, ObjectId>,
    /// Where the numbers of objects other than globals start.
    module_objects: usize,
}

impl<'ir> Collector<'ir> {
    pub fn new(module: &Unit<'_, 'ir>) -> Self {
        let (sets, facts) = (Table(FxHashMap::default()), FxHashMap::default());
        let mut collector = Self {
            sets,
            facts,
            globals: module.globals.clone(),
            module_objects: module.solver.objects.len(),
        };
        collector.add(module);
        collector
    }

    pub fn add(&mut self, unit: &Unit<'_, 'ir>) {
        let (view, footprints) = (usize::from(!unit.is_whole_module), Footprints::new(unit));
        let mut sets: FxHashMap<Holder, Option<SetId>> = FxHashMap::default();
        for member in &unit.members {
            let body = &unit.program.bodies[member.id];
            // Zeroed memory holds no pointer, as long as nothing can lie at null.
            let null_is_valid = unit.program.functions[member.id].null_is_valid();
            let values = body
                .values
                .iter()
                .filter(|(pointer, _)| !null_is_valid && !pointer.ty().is_in_other_address_space());
            for &(value, pointer) in values {
                let holder = member.base + pointer.holder;
                // A pointer to nothing is never used, and is best left to other analyses.
                let targets =
                    Some(unit.solver.targets(holder)).filter(|targets| !targets.is_empty());
                let set = *sets
                    .entry(holder)
                    .or_insert_with(|| targets.map(|cells| self.set(unit, cells.iter().copied())));
                let fact = self.facts.entry(value).or_default();
                fact.function = value.is_local().then_some(member.id);
                fact.views[view].targets = set.map(|set| (set, pointer.shift));
            }

            // After a `longjmp` any call may have been followed by any code.
            if unit.program.functions[member.id].calls_returns_twice() {
                continue;
            }
            for (site, deeds) in body.calls.iter().zip(&unit.deeds[member.deeds + 1..]) {
                // Some intrinsics stand for effects that are no accesses.
                if site.call.instruction().intrinsic().is_none() {
                    let set = |it: Footprint| {
                        it.map(|objects| {
                            self.set(unit, objects.into_iter().map(|object| (object, Offset::ANY)))
                        })
                    };
                    let footprints = footprints.of(deeds).map(set);
                    let fact = self.facts.entry(site.call.instruction().value()).or_default();
                    (fact.function, fact.views[view].footprints) = (Some(member.id), footprints);
                }
            }
        }
    }

    fn set(
        &mut self,
        unit: &Unit<'_, 'ir>,
        targets: impl Iterator<Item = (ObjectId, Offset)>,
    ) -> SetId {
        let (mut objects, mut has_shadow, mut is_exposed) = (Vec::new(), false, false);
        for (id, offset) in targets {
            let object = &unit.solver.objects[id];
            is_exposed |= object.reach > Reach::Private;
            has_shadow |= object.is_shadow();
            let number = match object.source {
                _ if object.is_shadow() => continue,
                Source::Global(global) => self.globals[&global],
                _ => id + self.module_objects,
            };
            objects.push((number, offset));
        }
        objects.sort_unstable();
        self.sets.number(Set { objects: objects.into(), has_shadow, is_exposed })
    }

    /// The answers, and the fact about each value.
    pub fn finish(self) -> (Aliases, Vec<(Value<'ir>, FactId)>) {
        let mut facts: Table<FactId, _> = Table(FxHashMap::default());
        let values =
            self.facts.into_iter().map(|(value, fact)| (value, facts.number(fact))).collect();
        (Aliases { sets: self.sets.into_list(), facts: facts.into_list() }, values)
    }
}
