//! Finds what each holder may point to, by inclusion (Andersen 1994).
//!
//! One node stands for all memory that has escaped, as in Krogstie et al., "PIP: Making Andersen's
//! Points-to Analysis Sound and Practical for Incomplete C Programs" (2026). A function that is
//! solved without its callers also gets shadow nodes for what it loads from their memory, like the
//! load nodes of Whaley and Rinard (1999).

use std::collections::VecDeque;
use std::mem::take;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::offset::{Extent, Offset};
use super::program::{Action, Holder, Pointer, Source};
use crate::graph::index_type;

/// A holder with more targets lets them all escape. This makes the work linear in the statements.
const MAX_TARGETS: usize = 128;
/// The same where there are shadows, which come in far greater numbers.
const MAX_TARGETS_WITH_SHADOWS: usize = 32;
/// An object's further fields collapse into one.
const MAX_FIELDS: usize = 128;

index_type! {
    pub(super) struct ObjectId
}

index_type! {
    pub(super) struct FieldId
}

/// All memory that has escaped.
pub(super) const UNKNOWN: ObjectId = ObjectId::from_raw_unchecked(0);

/// Who can get at an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Only the statements at hand, and only by pointers that name it.
    #[default]
    Private,
    /// It belongs to the caller or hangs on what does, so any shadow may be this object.
    Exposed,
    /// Code that the analysis does not see.
    Escaped,
}

pub(super) struct Object<'ir> {
    pub source: Source<'ir>,
    pub reach: Reach,
    pub fields: SmallVec<[FieldId; 4]>,
    /// For a shadow, how many loads lie between it and an argument or a global.
    pub depth: u32,
}

impl Object<'_> {
    pub fn is_shadow(&self) -> bool {
        !matches!(self.source, Source::Stack(_) | Source::Heap(_) | Source::Global(_))
    }
}

pub(super) struct Field {
    object: ObjectId,
    pub extent: Extent,
    /// What is stored just here.
    pub stored: Holder,
    /// What is stored in all fields that overlap it, and its shadow.
    loaded: Holder,
    /// The first to load a pointer from it.
    loader: Option<Holder>,
    pub shadow: Option<ObjectId>,
    pub is_read_as_data: bool,
}

#[derive(Clone, Copy)]
enum Watcher {
    Access(Offset, u64, Action),
    /// An indirect call, by the number that its owner gave it.
    Call(usize),
}

#[derive(Default)]
struct Set {
    /// Sorted by object.
    targets: SmallVec<[(ObjectId, Offset); 1]>,
    /// Those that are new or have grown since they were last passed on.
    news: SmallVec<[ObjectId; 2]>,
    copies: SmallVec<[(Holder, Offset); 1]>,
    watchers: Vec<Watcher>,
    /// What its targets' reach is at least.
    leak: Reach,
    is_saturated: bool,
}

/// What the solver's owner has to act on.
pub(super) enum Event {
    Escaped(ObjectId),
    Calls(usize, ObjectId),
}

pub(super) struct Solver<'ir> {
    has_shadows: bool,
    pub objects: IndexVec<ObjectId, Object<'ir>>,
    pub fields: IndexVec<FieldId, Field>,
    field_ids: FxHashMap<(ObjectId, Extent), FieldId>,
    /// The shadow that each load has given last.
    shadows: FxHashMap<Holder, ObjectId>,
    sets: IndexVec<Holder, Set>,
    pending: VecDeque<Holder>,
    rising: Vec<(ObjectId, Reach)>,
    events: Vec<Event>,
    pub has_collapsed: bool,
}

impl<'ir> Solver<'ir> {
    pub fn new(has_shadows: bool) -> Self {
        let (objects, fields, field_ids, shadows, sets, pending, rising, events) =
            Default::default();
        let mut solver = Self {
            has_shadows,
            objects,
            fields,
            field_ids,
            shadows,
            sets,
            pending,
            rising,
            events,
            has_collapsed: false,
        };
        solver.add_object(Source::Unknown, Reach::Escaped);
        solver
    }

    /// Returns the first.
    pub fn add_holders(&mut self, count: usize) -> Holder {
        let first = self.sets.next_idx();
        self.sets.resize_with(first.index() + count, Set::default);
        first
    }

    pub fn add_object(&mut self, source: Source<'ir>, reach: Reach) -> ObjectId {
        self.objects.push(Object { source, reach, fields: SmallVec::new(), depth: 0 })
    }

    pub fn targets(&self, holder: Holder) -> &[(ObjectId, Offset)] {
        &self.sets[holder].targets
    }

    pub fn point(&mut self, holder: Holder, object: ObjectId, offset: Offset) {
        let (set, objects) = (&mut self.sets[holder], &self.objects);
        let offset =
            if object == UNKNOWN && offset != Offset::OF_DATA { Offset::ANY } else { offset };
        if objects[object].reach < set.leak {
            self.rising.push((object, set.leak));
        }
        // Where the graph is not drawn, the unknown node may speak for all that has escaped.
        let is_implied =
            |object: ObjectId| object != UNKNOWN && objects[object].reach == Reach::Escaped;
        let has_unknown = set.targets.first().is_some_and(|&(first, _)| first == UNKNOWN);
        if set.is_saturated || !self.has_shadows && has_unknown && is_implied(object) {
            return;
        }
        match set.targets.binary_search_by_key(&object, |&(target, _)| target) {
            Ok(index) if set.targets[index].1 == offset => return,
            Ok(index) => {
                let old = set.targets[index].1;
                set.targets[index].1 = old.join(offset);
                if set.targets[index].1 == old {
                    return;
                }
            }
            Err(index) => set.targets.insert(index, (object, offset)),
        }
        if object == UNKNOWN && !self.has_shadows {
            set.targets.retain(|&mut (target, _)| !is_implied(target));
        }
        if set.news.is_empty() {
            self.pending.push_back(holder);
        }
        set.news.push(object);
        if set.targets.len() > if self.has_shadows { MAX_TARGETS_WITH_SHADOWS } else { MAX_TARGETS }
        {
            self.saturate(holder);
        }
    }

    fn saturate(&mut self, holder: Holder) {
        self.has_collapsed = true;
        let is_private =
            |&&(object, _): &&(ObjectId, Offset)| self.objects[object].reach != Reach::Escaped;
        let private: SmallVec<_> =
            self.targets(holder).iter().filter(is_private).copied().collect();
        let is_enough = !self.has_shadows && private.len() < MAX_TARGETS;
        if !is_enough {
            self.leak(holder, Reach::Escaped);
        }
        self.sets[holder].targets = if is_enough { private } else { SmallVec::new() };
        self.point(holder, UNKNOWN, Offset::ANY);
        self.sets[holder].is_saturated = !is_enough;
    }

    pub fn copy(&mut self, to: Holder, from: Pointer) {
        self.sets[from.holder].copies.push((to, from.shift));
        for (object, offset) in self.sets[from.holder].targets.clone() {
            self.point(to, object, offset + from.shift);
        }
    }

    pub fn leak(&mut self, holder: Holder, reach: Reach) {
        let set = &mut self.sets[holder];
        if set.leak < reach {
            set.leak = reach;
            self.rising.extend(set.targets.iter().map(|&(object, _)| (object, reach)));
        }
    }

    pub fn let_escape(&mut self, object: ObjectId) {
        self.rising.push((object, Reach::Escaped));
    }

    pub fn access(&mut self, address: Pointer, size: u64, action: Action) {
        if !matches!(action, Action::Read | Action::Write) {
            self.watch(address.holder, Watcher::Access(address.shift, size, action));
        }
    }

    /// Asks for an [`Event::Calls`] with this number for each target.
    pub fn watch_call(&mut self, called: Holder, number: usize) {
        self.watch(called, Watcher::Call(number));
    }

    fn watch(&mut self, holder: Holder, watcher: Watcher) {
        self.sets[holder].watchers.push(watcher);
        // Those still among the news will come by themselves.
        if self.sets[holder].targets.len() > 1 || self.sets[holder].news.is_empty() {
            for (object, offset) in self.sets[holder].targets.clone() {
                self.notify(watcher, object, offset);
            }
        }
    }

    /// Works towards the fixpoint, until there is an event or it is reached.
    pub fn advance(&mut self) -> Option<Event> {
        loop {
            if let Some((object, reach)) = self.rising.pop() {
                self.raise(object, reach);
            } else if let Some(event) = self.events.pop() {
                return Some(event);
            } else {
                let holder = self.pending.pop_front()?;
                self.pass_on(holder);
            }
        }
    }

    fn pass_on(&mut self, holder: Holder) {
        let mut news = take(&mut self.sets[holder].news);
        news.sort_unstable();
        news.dedup();
        for object in news {
            let targets = self.targets(holder);
            let Ok(index) = targets.binary_search_by_key(&object, |&(target, _)| target) else {
                continue;
            };
            let offset = targets[index].1;
            for index in 0..self.sets[holder].copies.len() {
                let (to, shift) = self.sets[holder].copies[index];
                self.point(to, object, offset + shift);
            }
            for index in 0..self.sets[holder].watchers.len() {
                self.notify(self.sets[holder].watchers[index], object, offset);
            }
        }
    }

    fn notify(&mut self, watcher: Watcher, object: ObjectId, offset: Offset) {
        let (shift, size, action) = match watcher {
            Watcher::Access(shift, size, action) => (shift, size, action),
            Watcher::Call(number) => return self.events.push(Event::Calls(number, object)),
        };
        if object == UNKNOWN || !self.has_shadows && self.objects[object].reach == Reach::Escaped {
            match action {
                Action::Load(to) => self.point(to, UNKNOWN, Offset::ANY),
                Action::Store(value) => self.leak(value.holder, Reach::Escaped),
                _ => {}
            }
            return;
        }
        let id = self.field(object, Extent::new(offset + shift, size));
        let field = &mut self.fields[id];
        let (stored, loaded) = (field.stored, field.loaded);
        match action {
            Action::Load(to) => {
                field.loader.get_or_insert(to);
                self.copy(to, loaded.into());
                self.cast_shadow(id);
            }
            Action::Store(value) => self.copy(stored, value),
            Action::ReadData => {
                field.is_read_as_data = true;
                self.leak(loaded, Reach::Escaped);
            }
            Action::WriteData => {
                self.point(stored, UNKNOWN, Offset::OF_DATA);
            }
            Action::Read | Action::Write => {}
        }
    }

    fn field(&mut self, object: ObjectId, mut extent: Extent) -> FieldId {
        if self.objects[object].fields.len() >= MAX_FIELDS
            && !self.field_ids.contains_key(&(object, extent))
        {
            (extent, self.has_collapsed) = (Extent::ALL, true);
        }
        let next = self.fields.next_idx();
        let id = *self.field_ids.entry((object, extent)).or_insert(next);
        if id != next {
            return id;
        }
        let stored = self.add_holders(2);
        let (loaded, loader, shadow) = (stored + 1, None, None);
        self.fields.push(Field {
            object,
            extent,
            stored,
            loaded,
            loader,
            shadow,
            is_read_as_data: false,
        });
        self.leak(stored, self.objects[object].reach);
        self.copy(loaded, stored.into());
        for index in 0..self.objects[object].fields.len() {
            let other = &self.fields[self.objects[object].fields[index]];
            if other.extent.overlaps(extent) {
                let (other_stored, other_loaded) = (other.stored, other.loaded);
                self.copy(loaded, other_stored.into());
                self.copy(other_loaded, stored.into());
            }
        }
        self.objects[object].fields.push(id);
        id
    }

    /// Lets a load from memory that others can write yield what they may have put there. A field has
    /// one shadow, and a load makes at most one, which folds recursive structures.
    fn cast_shadow(&mut self, id: FieldId) {
        let Field { object, loaded, loader: Some(loader), shadow: None, .. } = self.fields[id]
        else {
            return;
        };
        let Object { reach, depth, .. } = self.objects[object];
        if reach == Reach::Private {
            return;
        }
        let shadow = match self.shadows.get(&loader) {
            _ if !self.has_shadows => UNKNOWN,
            Some(&shadow) => shadow,
            None => {
                let shadow = self.add_object(Source::Loaded, reach);
                self.objects[shadow].depth = depth + 1;
                self.shadows.insert(loader, shadow);
                shadow
            }
        };
        self.fields[id].shadow = Some(shadow);
        self.rising.push((shadow, reach));
        self.point(loaded, shadow, Offset::ZERO);
    }

    fn raise(&mut self, object: ObjectId, reach: Reach) {
        if self.objects[object].reach >= reach {
            return;
        }
        self.objects[object].reach = reach;
        for id in self.objects[object].fields.clone() {
            self.leak(self.fields[id].stored, reach);
            self.rising.extend(self.fields[id].shadow.map(|shadow| (shadow, reach)));
            self.cast_shadow(id);
        }
        if reach == Reach::Escaped {
            self.events.push(Event::Escaped(object));
        }
    }
}
