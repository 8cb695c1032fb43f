//! What each call of a unit may read and write.

use super::program::Source;
use super::solver::{ObjectId, UNKNOWN};
use super::unit::{Deeds, Unit};
use crate::graph::{Components, Lists, Node};

/// A footprint of more objects is taken to hold all.
const MAX_OBJECTS: usize = 64;

/// Some objects in order, or else all. Each shadow counts as the unknown object.
pub(super) type Footprint = Option<Vec<ObjectId>>;

const NOTHING: Footprint = Some(Vec::new());

fn add(footprint: &mut Footprint, objects: impl IntoIterator<Item = ObjectId>) {
    for object in objects {
        let Some(known) = footprint else { return };
        if let Err(index) = known.binary_search(&object) {
            known.insert(index, object);
        }
        footprint.take_if(|known| known.len() > MAX_OBJECTS);
    }
}

pub(super) struct Footprints<'a, 'ir> {
    unit: &'a Unit<'a, 'ir>,
    /// What each member reads and writes, with all that it calls.
    members: Vec<[Footprint; 2]>,
}

impl<'a, 'ir> Footprints<'a, 'ir> {
    pub fn new(unit: &'a Unit<'a, 'ir>) -> Self {
        let all_deeds = |place: usize| {
            let member = &unit.members[place];
            &unit.deeds[member.deeds..][..=unit.program.bodies[member.id].calls.len()]
        };
        let mut calls = Lists::default();
        for place in 0..unit.members.len() {
            calls.push(
                all_deeds(place)
                    .iter()
                    .flat_map(|deeds| &deeds.callees)
                    .map(|&callee| Node::new(callee)),
            );
        }
        let mut footprints = Self { unit, members: vec![[NOTHING; 2]; unit.members.len()] };
        for (_, places) in Components::new(&calls).iter() {
            let mut total = [NOTHING; 2];
            places
                .iter()
                .flat_map(|node| all_deeds(node.index()))
                .for_each(|deeds| footprints.include(&mut total, deeds));
            // Unless it recurses, no caller can hold a pointer into a function's frame.
            if let [only] = *places
                && !calls[only].contains(&only)
            {
                let function = unit.program.functions[unit.members[only.index()].id];
                let is_own = |object: ObjectId| matches!(unit.solver.objects[object].source, Source::Stack(object) if object.block().function() == function);
                total
                    .iter_mut()
                    .flatten()
                    .for_each(|objects| objects.retain(|&object| !is_own(object)));
            }
            places.iter().for_each(|place| footprints.members[place.index()] = total.clone());
        }
        footprints
    }

    /// What is read, and what is written.
    pub fn of(&self, deeds: &Deeds) -> [Footprint; 2] {
        let mut footprints = [NOTHING; 2];
        self.include(&mut footprints, deeds);
        footprints
    }

    fn include(&self, footprints: &mut [Footprint; 2], deeds: &Deeds) {
        let solver = &self.unit.solver;
        for (kind, footprint) in footprints.iter_mut().enumerate() {
            // Code that calls back may touch all that the module does, but only as a new activation.
            match deeds.yields {
                true if self.unit.is_whole_module => *footprint = None,
                true => add(footprint, [UNKNOWN]),
                false => {}
            }
            for &callee in &deeds.callees {
                match &self.members[callee][kind] {
                    Some(objects) => add(footprint, objects.iter().copied()),
                    None => *footprint = None,
                }
            }
            let addresses =
                deeds.accesses.iter().filter(|&&(_, writes)| usize::from(writes) == kind);
            let objects = addresses.flat_map(|&(address, _)| solver.targets(address));
            add(
                footprint,
                objects.map(
                    |&(object, _)| {
                        if solver.objects[object].is_shadow() { UNKNOWN } else { object }
                    },
                ),
            );
        }
    }
}
