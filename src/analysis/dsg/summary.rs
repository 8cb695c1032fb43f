//! What a caller needs to know of a function, as a short body of its own.
//!
//! Each shadow becomes the loads that gave rise to it, and each field the stores into it. So the
//! caller's solver finds for itself which shadows are the same memory. Objects that the function
//! keeps to itself are left out, and so is all that lies behind one that has escaped.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::offset::Offset;
use super::program::{Action, Body, Holder, Pointer, Source, Statement};
use super::solver::{Object, ObjectId, Reach, UNKNOWN};
use super::unit::{Member, Unit};

/// Each call gets a copy of the summary, so a longer one is cut short.
const MAX_STATEMENTS: usize = 96;

/// What is given up, in turn, until a summary is short enough.
const SACRIFICES: [fn(&Object<'_>) -> bool; 6] = [
    |object| matches!(object.source, Source::Global(_)),
    |object| object.depth > 2,
    |object| object.depth > 1,
    |object| object.depth > 0,
    |object| object.is_shadow(),
    |_| true,
];

impl<'ir> Unit<'_, 'ir> {
    /// Also returns whether objects had to escape for it, which spoils the unit for other uses.
    pub fn summarize(&mut self, place: usize) -> (Option<Body<'ir>>, bool) {
        let mut summary = Writer::new(self).run(&self.members[place]);
        let is_cut = summary.is_none();
        for is_given_up in SACRIFICES {
            if summary.is_some() {
                break;
            }
            for object in self.solver.objects.indices() {
                if is_given_up(&self.solver.objects[object]) {
                    self.solver.let_escape(object);
                }
            }
            self.settle();
            summary = Writer::new(self).run(&self.members[place]);
        }
        (summary, is_cut)
    }

    /// For each object, whether the unit may read it and whether it may write it by name.
    pub fn uses_of_objects(&self) -> IndexVec<ObjectId, [bool; 2]> {
        let mut uses = index_vec![[false; 2]; self.solver.objects.len()];
        for &(address, writes) in self.deeds.iter().flat_map(|deeds| &deeds.accesses) {
            self.solver
                .targets(address)
                .iter()
                .for_each(|&(object, _)| uses[object][usize::from(writes)] = true);
        }
        uses
    }
}

struct Writer<'a, 'ir> {
    unit: &'a Unit<'a, 'ir>,
    body: Body<'ir>,
    holders: IndexVec<ObjectId, Option<Holder>>,
    /// The objects that have a holder, but whose fields are still to be written.
    pending: Vec<ObjectId>,
}

impl<'a, 'ir> Writer<'a, 'ir> {
    fn new(unit: &'a Unit<'a, 'ir>) -> Self {
        Self {
            unit,
            body: Body::default(),
            holders: index_vec![None; unit.solver.objects.len()],
            pending: Vec::new(),
        }
    }

    fn run(mut self, &Member { id, base, .. }: &Member) -> Option<Body<'ir>> {
        let (unit, objects) = (self.unit, &self.unit.solver.objects);
        let uses = unit.uses_of_objects();
        let arguments: FxHashMap<_, usize> =
            unit.program.functions[id].arguments().zip(0..).collect();
        self.body.parameters = vec![None; arguments.len()];
        let mut unknown_uses = [false; 2];
        for (object, &Object { source, reach, .. }) in objects.iter_enumerated() {
            match source {
                Source::Argument(argument) if arguments.contains_key(&argument) => {
                    self.body.parameters[arguments[&argument]] = Some(self.holder(object));
                }
                Source::Global(_) if reach != Reach::Escaped && uses[object] != [false; 2] => {
                    _ = self.holder(object)
                }
                _ => {}
            }
            if reach == Reach::Escaped {
                unknown_uses = [0, 1].map(|kind| unknown_uses[kind] || uses[object][kind]);
            }
        }
        if let Some(result) = unit.program.bodies[id].result {
            let holder = self.body.new_holder();
            self.body.result = Some(holder);
            for &target in unit.solver.targets(base + result) {
                let pointer = self.pointer(target);
                self.say(Statement::Copy(holder, pointer));
            }
        }
        if unit.deeds.iter().any(|deeds| deeds.yields) {
            self.say(Statement::Yield);
        } else {
            self.write_uses(UNKNOWN, unknown_uses);
        }
        while let Some(object) = self.pending.pop() {
            self.write_uses(object, uses[object]);
            self.write_fields(object);
            if self.body.statements.len() > MAX_STATEMENTS {
                return None;
            }
        }
        (self.body.statements.len() <= MAX_STATEMENTS).then_some(self.body)
    }

    fn say(&mut self, statement: Statement<'ir>) {
        self.body.statements.push(statement);
    }

    fn pointer(&mut self, (object, shift): (ObjectId, Offset)) -> Pointer {
        Pointer { holder: self.holder(object), shift }
    }

    fn holder(&mut self, object: ObjectId) -> Holder {
        if let Some(holder) = self.holders[object] {
            return holder;
        }
        let Object { source, reach, .. } = self.unit.solver.objects[object];
        let holder = match (source, reach) {
            (Source::Loaded | Source::Returned(_), Reach::Escaped) => return self.holder(UNKNOWN),
            (Source::Argument(_) | Source::Loaded, _) => self.body.new_holder(),
            _ => self.body.address_of(source),
        };
        if reach != Reach::Escaped {
            self.pending.push(object);
        } else if object != UNKNOWN {
            self.say(Statement::Escape(holder));
        }
        *self.holders[object].insert(holder)
    }

    fn write_uses(&mut self, object: ObjectId, uses: [bool; 2]) {
        for (_, action) in
            uses.into_iter().zip([Action::Read, Action::Write]).filter(|&(is_used, _)| is_used)
        {
            let address = self.holder(object).into();
            self.say(Statement::Access(address, 1, action));
        }
    }

    fn write_fields(&mut self, object: ObjectId) {
        let solver = &self.unit.solver;
        for field in solver.objects[object].fields.iter().map(|&id| &solver.fields[id]) {
            let has_escaped = |object: ObjectId| solver.objects[object].reach == Reach::Escaped;
            let mut actions = Vec::new();
            if field.is_read_as_data || field.shadow.is_some_and(has_escaped) {
                actions.push(Action::ReadData);
            }
            actions.extend(
                field
                    .shadow
                    .filter(|&object| !has_escaped(object))
                    .map(|object| Action::Load(self.holder(object))),
            );
            for &target in solver.targets(field.stored) {
                let is_data = target == (UNKNOWN, Offset::OF_DATA);
                actions.push(if is_data {
                    Action::WriteData
                } else {
                    Action::Store(self.pointer(target))
                });
            }
            let address = self.pointer((object, field.extent.offset));
            let size =
                if field.extent.size == u32::MAX { u64::MAX } else { field.extent.size.into() };
            actions
                .into_iter()
                .for_each(|action| self.say(Statement::Access(address, size, action)));
        }
    }
}
