//! Which addresses a loop visits again, and whether they are written in between.

use std::cell::RefCell;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::body::{Body, Id, Runs};
use crate::analysis::loops::claims::MemoryOperand;
use crate::analysis::loops::memory::{AccessRange, AddRec, odds, separate};
use crate::analysis::loops::runtime_checks::{RuntimeCheck, RuntimeCheckId, RuntimeChecks};
use crate::analysis::loops::values::{Algebra, Terms};

/// No object that is larger can be `errno`.
const ERRNO_BYTES: u32 = 4;

/// A plain load or store whose address moves by a fixed step.
pub struct Access<'ir> {
    pub address: AddRec<'ir>,
    /// The first access that goes over the same addresses, and by how many trips this one leads it.
    pub stream: Id,
    pub lead: i64,
    /// Those under which its index does not wrap.
    checks: Vec<RuntimeCheckId>,
}

/// What it takes for an address to stay unwritten.
#[derive(Clone, Default)]
pub struct Preconditions {
    pub checks: Vec<RuntimeCheckId>,
    /// The writers that these keep from a stream, also within one trip.
    pub apart: Vec<(Id, Id)>,
    /// After so many trips a stream has covered more than `errno` could hold.
    pub trips: u32,
}

/// The tests that some link would need. They are derived on demand.
pub struct Tests<'a, 'ir> {
    pub algebra: Algebra<'a, 'ir>,
    pub runtime_checks: RuntimeChecks,
    /// By the writer and the stream.
    separations: FxHashMap<(Id, Id), Option<Vec<RuntimeCheckId>>>,
}

pub struct Memory<'a, 'ir> {
    pub accesses: IndexVec<Id, Option<Access<'ir>>>,
    pub tests: RefCell<Tests<'a, 'ir>>,
    pub may_copy: bool,
    writers: Vec<Id>,
}

impl<'a, 'ir> Memory<'a, 'ir> {
    pub fn new(body: &Body<'a, 'ir>, may_copy: bool) -> Self {
        let mut algebra = Algebra::new(body.nest, Terms::plain(body.nest));
        let (mut runtime_checks, mut accesses) = (RuntimeChecks::default(), IndexVec::new());
        for (id, node) in body.nodes.iter_enumerated() {
            let address = (node.effects.plain_bytes > 0)
                .then(|| AddRec::of(&mut algebra, node.instruction, body.nest.root));
            let access = address.flatten().and_then(|address| {
                let checks = runtime_checks
                    .add(RuntimeCheck::for_all(&mut algebra, &address.assumed)?, &algebra);
                let mut known = accesses.iter_enumerated().filter_map(
                    |(first, other): (Id, &Option<Access<'ir>>)| {
                        Some((
                            first,
                            address.lead_over(
                                &other.as_ref().filter(|other| other.stream == first)?.address,
                            )?,
                        ))
                    },
                );
                let (stream, lead) = known.next().unwrap_or((id, 0));
                Some(Access { address, stream, lead, checks })
            });
            accesses.push(access);
        }
        let tests = Tests { algebra, runtime_checks, separations: FxHashMap::default() }.into();
        let writers = body.nodes.indices().filter(|&id| body.nodes[id].effects.may_write).collect();
        Self { accesses, tests, may_copy: may_copy && body.can_copy, writers }
    }

    pub fn access(&self, id: Id) -> Option<&Access<'ir>> {
        self.accesses[id].as_ref()
    }

    fn stream(&self, stream: Id) -> impl Iterator<Item = (Id, &Access<'ir>)> + Clone {
        let accesses = self.accesses.indices().filter_map(|id| Some((id, self.access(id)?)));
        accesses.filter(move |(_, access)| access.stream == stream)
    }

    /// How many trips after `earlier` visits an address, `later` does.
    pub fn distance(&self, earlier: Id, later: Id) -> Option<i64> {
        let (earlier, later) = (self.access(earlier)?, self.access(later)?);
        (earlier.stream == later.stream).then_some(earlier.lead - later.lead)
    }

    /// The plain stores whose addresses a load reads on later trips, with the distances.
    pub fn stores_read_by(&self, load: Id) -> impl Iterator<Item = (Id, i64)> {
        let distances = self
            .writers
            .iter()
            .filter_map(move |&store| Some((store, self.distance(store, load)?)));
        distances.filter(|&(_, distance)| distance > 0)
    }

    /// The load itself, or else another of its address, if every trip that starts runs that.
    pub fn sure_load(&self, body: &Body<'_, 'ir>, load: Id) -> Option<Id> {
        let is_twin = |&other: &Id| {
            self.distance(other, load) == Some(0)
                && body.nodes[other].instruction.is_same_operation(body.nodes[load].instruction)
        };
        [load]
            .into_iter()
            .chain(body.nodes.indices().filter(is_twin))
            .find(|&id| body.nodes[id].runs == Runs::Always)
    }

    /// What must be checked for the address of `load` to stay unwritten since `earlier` visited it,
    /// `distance` trips ago, or why no check can show that.
    pub fn checks_between(
        &self,
        body: &Body<'_, 'ir>,
        earlier: Id,
        load: Id,
        distance: i64,
    ) -> Result<Preconditions, &'static str> {
        let needed = self.preconditions(body, earlier, load, distance);
        let needed = needed.ok_or("the memory may be written in between")?;
        let is_possible = self.may_copy || needed.trips == 0 && needed.checks.is_empty();
        is_possible
            .then_some(needed)
            .ok_or("the memory may be written in between, and the loop may not be copied")
    }

    fn preconditions(
        &self,
        body: &Body<'_, 'ir>,
        earlier: Id,
        load: Id,
        distance: i64,
    ) -> Option<Preconditions> {
        let (read, mut needed) = (self.access(load)?, Preconditions::default());
        needed.checks.extend(self.stream(read.stream).flat_map(|(_, access)| &access.checks));
        for &writer in self.writers.iter().filter(|&&writer| body.may_clobber(writer, load)) {
            if body.nodes[writer].errors.is_some() {
                if read.address.bytes <= ERRNO_BYTES {
                    needed.trips = self.trips_to_outgrow_errno(body, read)?;
                }
                continue;
            }
            let write = self.access(writer);
            needed.checks.extend(write.iter().flat_map(|write| &write.checks));
            // How many trips before the load the writer runs, if it runs between the two.
            let ages = i64::from(writer > load)..=distance - i64::from(writer <= earlier);
            match (
                write.and_then(|write| write.address.meets(&read.address, ages.clone())),
                self.distance(writer, load),
            ) {
                (Some(true), _) => return None,
                (Some(false), _) => {}
                (None, Some(age)) if ages.contains(&age) => return None,
                (None, Some(age)) => {
                    let most = age.abs_diff(0).max(age.abs_diff(distance));
                    needed.checks.extend(self.test_step(&write?.address, &read.address, most)?)
                }
                (None, None) => {
                    needed.checks.extend(self.test_apart(body, writer, read.stream)?);
                    needed.apart.push((writer, read.stream));
                }
            }
        }
        Some(needed)
    }

    /// That from one step to `most` of them keep two accesses of one stream apart.
    fn test_step(
        &self,
        write: &AddRec<'ir>,
        read: &AddRec<'ir>,
        most: u64,
    ) -> Option<Vec<RuntimeCheckId>> {
        let Tests { algebra, runtime_checks, .. } = &mut *self.tests.borrow_mut();
        let (step, rest) = (&write.step, i128::from(write.bytes.max(read.bytes)) - 1);
        let mut checks = vec![RuntimeCheck::Apart {
            low: step.plus(-rest),
            high: step.plus(rest),
            bits: write.bits,
        }];
        // Several long steps could go round the address space.
        let longest = (1 << (write.bits - 2)) / i128::from(most);
        let is_short = [step.plus(longest), (-step).plus(longest)].into_iter();
        let is_short = is_short.filter(|margin| most > 1 && algebra.interval(margin).low < 0);
        checks.extend(is_short.map(RuntimeCheck::NotNegative));
        algebra.is_computable(step).then(|| runtime_checks.add(checks, algebra))
    }

    /// That a store writes nothing of a stream. If it moves in step with that, it only has to miss what
    /// lies between the oldest access and the newest.
    fn test_apart(
        &self,
        body: &Body<'_, 'ir>,
        writer: Id,
        stream: Id,
    ) -> Option<Vec<RuntimeCheckId>> {
        let Tests { algebra, runtime_checks, separations } = &mut *self.tests.borrow_mut();
        let derive = || {
            let (store, root) = (&body.nodes[writer], body.nest.root);
            (store.effects.plain_bytes > 0).then_some(())?;
            let members = self.stream(stream).map(|(_, access)| access);
            let oldest = members.clone().min_by_key(|access| access.lead)?;
            let spread = members.clone().map(|access| access.lead - oldest.lead).max()?;
            let bytes = members.map(|access| access.address.bytes).max()?;
            let in_step =
                self.access(writer).filter(|write| write.address.step == oldest.address.step);
            let read = AccessRange::of_stream(
                algebra,
                &oldest.address,
                (spread, bytes),
                in_step.is_none(),
            )?;
            let written = match in_step {
                Some(write) => {
                    AccessRange::of_stream(algebra, &write.address, (0, write.address.bytes), false)
                }
                None => AccessRange::of(algebra, MemoryOperand::of(store.instruction), root),
            }?;
            let separation = separate(algebra, &read, &written, root)?;
            let is_hopeless = odds::is_sure_to_fail(algebra, &separation)
                || odds::is_too_wide(algebra, [&read, &written], &separation);
            (!is_hopeless).then(|| runtime_checks.add(separation.runtime_checks, algebra))
        };
        separations.entry((writer, stream)).or_insert_with(derive).clone()
    }

    /// Small elements, such as bytes, may be parts of `errno` for all that alias analysis knows.
    fn trips_to_outgrow_errno(&self, body: &Body<'_, 'ir>, read: &Access<'ir>) -> Option<u32> {
        let step = read.address.step.as_constant()?.unsigned_abs();
        let moves_on =
            self.stream(read.stream).any(|(id, _)| body.nodes[id].runs != Runs::Sometimes);
        let trips = u128::from(ERRNO_BYTES - 1).checked_div(step)? as u32 + 2;
        moves_on.then_some(trips)
    }

    /// Asks alias analysis now about every pair that may be asked about once the loop has changed.
    pub fn learn_aliases(&self, body: &Body<'_, 'ir>) {
        for load in body.nodes.indices().filter(|&id| body.nodes[id].is_plain_load()) {
            self.writers.iter().for_each(|&writer| _ = body.may_clobber(writer, load));
        }
    }
}
