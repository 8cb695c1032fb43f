//! Finds the locations that a nest could keep in registers, if nothing else wrote them.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::loops::memory::known_values;
use crate::analysis::loops::memory::speculation::Danger;
use crate::analysis::loops::values::{
    Carrier, Location, LocationId, Locations, RemovableFreeze, Term, TermId, Terms, accessed_type,
};
use crate::analysis::loops::{Nest, is_bulk};
use crate::graph::Loop;
use crate::llvm::Instruction;

/// Each round finds the locations behind one more pointer.
const MAX_ROUNDS: usize = 8;
/// Further ones stay in memory. No target has registers for them.
const MAX_LOCATIONS: usize = 48;

/// Why a location stays in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    MayWriteAnywhere,
    MayRead,
    MayLeave,
    SeldomWritten,
    AddressIsWritten,
    AddressNeedsValue,
    OtherAddressSpace,
    UnknownRange,
    LikelyToTouch,
    OverlapIsOff,
    Unsafe(Danger),
}

/// An access that stays in a loop, and the instruction that keeps it there.
#[derive(Clone, Copy)]
pub struct Obstacle<'ir> {
    pub access: Instruction<'ir>,
    pub culprit: Instruction<'ir>,
    pub reason: Reason,
}

/// The accesses that are not to be part of a location of some loop.
#[derive(Default)]
pub struct Rejections<'ir> {
    rejected: FxHashSet<(Instruction<'ir>, Loop)>,
    /// One for each location that was given up, in that order.
    pub obstacles: Vec<Obstacle<'ir>>,
}

impl<'ir> Rejections<'ir> {
    pub fn add(&mut self, location: &Location<'ir>, culprit: Instruction<'ir>, reason: Reason) {
        self.rejected.extend(location.accesses.iter().map(|&access| (access, location.scope)));
        self.obstacles.push(Obstacle { access: location.accesses[0], culprit, reason });
    }
}

/// Assumes more until the locations are just those that their own terms show.
pub fn find<'ir>(
    nest: &Nest<'_, 'ir>,
    freezes: &[RemovableFreeze<'ir>],
    rejections: &mut Rejections<'ir>,
) -> Option<(Locations<'ir>, Terms<'ir>)> {
    let mut locations = Locations::default();
    for _ in 0..MAX_ROUNDS {
        let mut terms = Terms::new(nest, &locations, freezes);
        let mut all = loop {
            let (found, count) = (group(nest, &mut terms, rejections), rejections.obstacles.len());
            found
                .iter()
                .for_each(|location| reject_if_hopeless(nest, &mut terms, location, rejections));
            if rejections.obstacles.len() == count {
                break found;
            }
        };
        all.iter_mut().for_each(|location| {
            location.known_value = known_values::find(nest, &mut terms, location)
        });
        if all == *locations {
            return Some((locations, terms));
        }
        locations = Locations::new(all);
    }
    None
}

/// Puts each access with those of the outermost loop in which its address stays the same.
fn group<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    rejections: &Rejections<'ir>,
) -> IndexVec<LocationId, Location<'ir>> {
    let (mut locations, mut ids) =
        (IndexVec::<LocationId, Location<'ir>>::new(), FxHashMap::default());
    for access in &nest.accesses {
        let Some(address) = access.plain_address().map(|value| terms.of(value)) else { continue };
        let access = access.instruction;
        let fits = |&id: &Loop| {
            terms.defined_at(address) <= nest.start(id)
                && !rejections.rejected.contains(&(access, id))
        };
        let Some(scope) = nest.loops_around(access.block()).into_iter().find(fits) else {
            continue;
        };
        let key = (scope, address, accessed_type(access));
        if locations.len() < MAX_LOCATIONS || ids.contains_key(&key) {
            let create =
                || locations.push(Location { scope, accesses: Vec::new(), known_value: None });
            let id = *ids.entry(key).or_insert_with(create);
            locations[id].accesses.push(access);
        }
    }
    locations
}

fn reject_if_hopeless<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    location: &Location<'ir>,
    rejections: &mut Rejections<'ir>,
) {
    let mut opaque = nest.accesses_of(location.scope).filter(|access| {
        access.effects.may_write && access.plain_address().is_none() && !is_bulk(access.instruction)
    });
    let writer = opaque.find(|other| {
        location.accesses.iter().any(|&access| nest.aliases.touch(other.instruction, access).writes)
    });
    let address = terms.of(location.address());
    let has_no_name = |&term: &TermId| matches!(terms[term], Term::Join(_, Carrier::Location(_)));
    if let Some(writer) = writer {
        rejections.add(location, writer.instruction, Reason::MayWriteAnywhere);
    } else if terms.leaves(address).iter().any(has_no_name) {
        rejections.add(location, location.accesses[0], Reason::AddressIsWritten);
    }
}
