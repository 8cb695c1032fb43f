//! Which addresses a loop visits again, and whether they are written in between.

use index_vec::IndexVec;

use super::body::{Body, Id, Runs};
use super::options::Options;
use crate::analysis::loops::Aliases;
use crate::llvm::{AddRec, Evolution, Host, Scev};

/// With a stride that is known only at run time, each distance has to be tried.
const MAX_TRIED_DISTANCE: u32 = 32;

/// No object that is larger can be `errno`.
const ERRNO_BYTES: u32 = 4;

/// A plain load or store whose address moves by a fixed step.
#[derive(Clone, Copy)]
pub struct Access<'ir> {
    pub address: AddRec<'ir>,
    pub bytes: u32,
    /// The first access that goes over the same addresses, and by how many trips this one leads it.
    pub stream: Id,
    pub lead: i64,
}

impl Access<'_> {
    pub fn is_fixed(&self) -> bool {
        self.address.step.as_constant() == Some(0)
    }
}

/// Something to test before the loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuntimeCheck {
    /// The store writes nothing of a stream.
    Apart { stream: Id, store: Id },
    /// The store moves in step with a stream, and writes nothing between its oldest and newest access.
    Beside { stream: Id, store: Id },
    /// The store's step is at least this many bytes, either way.
    WideStep { store: Id, bytes: u32 },
}

/// What it takes for an address to stay unwritten.
#[derive(Clone, Default)]
pub struct Preconditions {
    pub checks: Vec<RuntimeCheck>,
    /// After so many trips a stream has covered more than `errno` could hold.
    pub trips: u32,
}

pub struct Memory<'ir> {
    /// A load's value is carried to no trip on which it would not run, so its alias tags hold.
    pub aliases: Aliases<'ir>,
    pub evolution: Evolution<'ir>,
    pub accesses: IndexVec<Id, Option<Access<'ir>>>,
    /// How often the back edge is taken at most. Without that, no range of addresses can be tested.
    pub max_back_edges: Option<Scev<'ir>>,
    /// Whether it is taken just that often, and nothing else ends the loop.
    pub is_counted: bool,
    pub may_copy: bool,
    writers: Vec<Id>,
}

impl<'ir> Memory<'ir> {
    pub fn new(host: Host<'ir>, body: &Body<'ir>, options: Options) -> Self {
        let evolution = host.evolution(body.entry.to);
        let limit = options.max_distance.min(MAX_TRIED_DISTANCE).into();
        let mut streams: Vec<(Id, AddRec<'ir>)> = Vec::new();
        let accesses = body.nodes.iter_enumerated().map(|(id, node)| {
            let bytes = Some(node.effects.plain_bytes).filter(|&bytes| bytes > 0)?;
            let address = evolution.add_rec(node.instruction.address()?)?;
            let mut known = streams.iter().filter_map(|&(first, other)| {
                Some((first, lead(evolution, address, other, limit)?))
            });
            let (stream, lead) = known.next().unwrap_or((id, 0));
            streams.extend((stream == id).then_some((id, address)));
            Some(Access { address, bytes, stream, lead })
        });
        let accesses = accesses.collect();
        let back_edges = (!body.may_stop).then(|| evolution.back_edge_count()).flatten();
        Self {
            aliases: Aliases::new(host, &body.blocks),
            evolution,
            accesses,
            is_counted: back_edges.is_some(),
            max_back_edges: back_edges.or_else(|| evolution.max_back_edge_count()),
            may_copy: !options.no_versioning && body.can_copy,
            writers: body.nodes.indices().filter(|&id| body.nodes[id].effects.may_write).collect(),
        }
    }

    /// How many trips after `earlier` visits an address, `later` does.
    pub fn distance(&self, earlier: Id, later: Id) -> Option<i64> {
        let (earlier, later) = (self.accesses[earlier]?, self.accesses[later]?);
        (earlier.stream == later.stream).then_some(earlier.lead - later.lead)
    }

    /// The plain stores whose addresses a load reads on later trips, with the distances.
    pub fn stores_read_by(&self, load: Id) -> impl Iterator<Item = (Id, i64)> {
        let distances =
            self.writers.iter().filter_map(move |&it| Some((it, self.distance(it, load)?)));
        distances.filter(|&(_, distance)| distance > 0)
    }

    /// What must be checked for the address of `load` to stay unwritten since `earlier` visited it,
    /// `distance` trips ago, or why no check can show that.
    pub fn checks_between(
        &self,
        body: &Body<'ir>,
        earlier: Id,
        load: Id,
        distance: i64,
    ) -> Result<Preconditions, &'static str> {
        let preconditions = self
            .preconditions(body, earlier, load, distance)
            .ok_or("the memory may be written in between")?;
        let needs_count =
            preconditions.checks.iter().any(|check| matches!(check, RuntimeCheck::Apart { .. }));
        if !self.may_copy && (preconditions.trips > 0 || !preconditions.checks.is_empty()) {
            Err("the memory may be written in between, and the loop may not be copied")
        } else if needs_count && self.max_back_edges.is_none() {
            Err("the memory may be written in between, and no bound on the trips is known")
        } else {
            Ok(preconditions)
        }
    }

    fn preconditions(
        &self,
        body: &Body<'ir>,
        earlier: Id,
        load: Id,
        distance: i64,
    ) -> Option<Preconditions> {
        let Preconditions { mut checks, mut trips } = Preconditions::default();
        let read = self.accesses[load]?;
        for &writer in self.writers.iter().filter(|&&writer| self.may_clobber(body, writer, load)) {
            if body.nodes[writer].errors.is_some() {
                if read.bytes <= ERRNO_BYTES {
                    trips = self.trips_to_outgrow_errno(body, read)?;
                }
                continue;
            }
            let write = self.accesses[writer]?;
            // How many trips before the load the writer runs, if it runs between the two.
            let mut ages = i64::from(writer > load)..=distance - i64::from(writer <= earlier);
            let same_step = write.address.step == read.address.step;
            let gap = same_step.then(|| self.evolution.gap(write.address, read.address)).flatten();
            if let (Some(gap), Some(step)) =
                (gap.and_then(Scev::as_constant), read.address.step.as_constant())
            {
                let overlap = 1 - i64::from(write.bytes)..i64::from(read.bytes);
                if ages.any(|age| overlap.contains(&(gap - age * step))) {
                    return None;
                }
            } else if let Some(age) = self.distance(writer, load) {
                let bytes = write.bytes.max(read.bytes);
                checks.push(
                    (!ages.contains(&age))
                        .then_some(RuntimeCheck::WideStep { store: writer, bytes })?,
                );
            } else {
                let space = |id: Id| body.nodes[id].instruction.address().map(|value| value.ty());
                let (stream, store) = (read.stream, writer);
                let check = if same_step {
                    RuntimeCheck::Beside { stream, store }
                } else {
                    RuntimeCheck::Apart { stream, store }
                };
                checks.push((space(writer) == space(load)).then_some(check)?);
            }
        }
        Some(Preconditions { checks, trips })
    }

    /// Small elements, such as bytes, may be parts of `errno` for all that alias analysis knows.
    fn trips_to_outgrow_errno(&self, body: &Body<'ir>, read: Access<'ir>) -> Option<u32> {
        let step = read.address.step.as_constant()?.unsigned_abs();
        let mut accesses = self.accesses.iter().zip(&body.nodes);
        let moves_on = accesses.any(|(access, node)| {
            access.is_some_and(|it| it.stream == read.stream) && node.runs != Runs::Sometimes
        });
        let trips = u64::from(ERRNO_BYTES - 1).checked_div(step)? as u32 + 2;
        moves_on.then_some(trips)
    }

    /// Asks alias analysis now about every pair that [`Aliases::is_known_apart`] may be asked about.
    pub fn learn_aliases(&self, body: &Body<'ir>) {
        for load in body.nodes.indices().filter(|&id| body.nodes[id].is_plain_load()) {
            self.writers.iter().for_each(|&writer| _ = self.may_clobber(body, writer, load));
        }
    }

    fn may_clobber(&self, body: &Body<'ir>, writer: Id, load: Id) -> bool {
        self.aliases.may_clobber(body.nodes[writer].instruction, body.nodes[load].instruction)
    }
}

/// By how many trips `address` leads `other`, if by a whole number.
fn lead<'ir>(
    evolution: Evolution<'ir>,
    address: AddRec<'ir>,
    other: AddRec<'ir>,
    limit: i64,
) -> Option<i64> {
    let gap = (address.step == other.step).then(|| evolution.gap(address, other))??;
    match address.step.as_constant() {
        Some(0) => gap.as_constant().filter(|&gap| gap == 0),
        Some(step) => {
            gap.as_constant().filter(|gap| gap.checked_rem(step) == Some(0)).map(|gap| gap / step)
        }
        None => (-limit..=limit).find(|&trips| evolution.advance(address, trips) == gap),
    }
}
