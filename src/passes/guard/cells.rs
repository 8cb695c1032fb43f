//! Finds the cells of a nest: the locations that a loop accesses at one address on every trip.

use std::ops::Deref;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::{Nest, Phase, is_bulk};
use super::terms::{Carrier, Term, TermId, Terms};
use crate::graph::{Loop, index_type};
use crate::llvm::{Block, Instruction, Opcode, Type, Value};

/// Each round finds the cells behind one more pointer.
const MAX_ROUNDS: usize = 8;
/// Further ones stay in memory. No target has registers for them.
const MAX_CELLS: usize = 48;
/// How many instructions before a loop are searched for a cell's value.
const MAX_SEARCHED: usize = 256;

index_type! {
    pub struct CellId
}

#[derive(Clone, PartialEq)]
pub struct Cell<'ir> {
    /// The loop across which it is kept in a register.
    pub scope: Loop,
    /// Its loads and stores in that loop.
    pub accesses: Vec<Instruction<'ir>>,
    /// A value that it is known to hold as the loop is entered.
    pub known_value: Option<Value<'ir>>,
}

impl<'ir> Cell<'ir> {
    pub fn ty(&self) -> Type<'ir> {
        accessed_type(self.accesses[0])
    }

    pub fn address(&self) -> Value<'ir> {
        self.accesses[0].address().expect("it is a load or a store")
    }

    pub fn loads(&self) -> impl Iterator<Item = Instruction<'ir>> {
        self.accesses.iter().copied().filter(|it| it.opcode() == Opcode::Load)
    }

    pub fn stores(&self) -> impl Iterator<Item = Instruction<'ir>> {
        self.accesses.iter().copied().filter(|it| it.opcode() == Opcode::Store)
    }

    pub fn is_written(&self) -> bool {
        self.stores().next().is_some()
    }

    /// Whether it is an integer on whose first value the loop is sure to branch. That is not poison.
    pub fn is_compared_first(&self, nest: &Nest<'_, 'ir>) -> bool {
        let (first, header) = (self.accesses[0], nest.header(self.scope));
        let compare = header.terminator().condition().and_then(Value::as_instruction);
        let compare = compare.filter(|it| it.relation().is_some());
        first.block() == header
            && self.ty().is_integer()
            && compare.is_some_and(|it| it.operands().any(|it| it == first.value()))
    }

    /// Whether its value has to be loaded before its loop.
    pub fn needs_load(&self) -> bool {
        self.known_value.is_none() && self.loads().next().is_some()
    }
}

#[derive(Default)]
pub struct Cells<'ir> {
    all: IndexVec<CellId, Cell<'ir>>,
    holders: FxHashMap<Instruction<'ir>, CellId>,
}

impl<'ir> Deref for Cells<'ir> {
    type Target = IndexVec<CellId, Cell<'ir>>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

/// Why an access stays in a loop.
#[derive(Clone, Copy)]
pub struct Obstacle<'ir> {
    pub access: Instruction<'ir>,
    pub culprit: Instruction<'ir>,
    pub reason: &'static str,
}

/// The accesses that are not to be part of a cell of some loop.
#[derive(Default)]
pub struct Bans<'ir> {
    banned: FxHashSet<(Instruction<'ir>, Loop)>,
    /// One for each cell that was given up, in that order.
    pub obstacles: Vec<Obstacle<'ir>>,
}

impl<'ir> Bans<'ir> {
    pub fn add(&mut self, cell: &Cell<'ir>, culprit: Instruction<'ir>, reason: &'static str) {
        self.banned.extend(cell.accesses.iter().map(|&access| (access, cell.scope)));
        self.obstacles.push(Obstacle { access: cell.accesses[0], culprit, reason });
    }
}

impl<'ir> Cells<'ir> {
    /// Assumes more until the cells are just those that their own terms show.
    pub fn find(nest: &Nest<'_, 'ir>, bans: &mut Bans<'ir>) -> Option<(Self, Terms<'ir>)> {
        let mut cells = Self::default();
        for _ in 0..MAX_ROUNDS {
            let mut terms = Terms::new(nest, &cells);
            let mut all = loop {
                let (found, count) = (group(nest, &mut terms, bans), bans.obstacles.len());
                found.iter().for_each(|cell| ban_if_hopeless(nest, &mut terms, cell, bans));
                if bans.obstacles.len() == count {
                    break found;
                }
            };
            all.iter_mut().for_each(|cell| cell.known_value = known_value(nest, &mut terms, cell));
            if all == cells.all {
                return Some((cells, terms));
            }
            let members = all
                .iter_enumerated()
                .flat_map(|(id, it)| it.accesses.iter().map(move |&it| (it, id)));
            cells = Self { holders: members.collect(), all };
        }
        None
    }

    pub fn holder_of(&self, access: Instruction<'ir>) -> Option<CellId> {
        self.holders.get(&access).copied()
    }
}

fn accessed_type(access: Instruction<'_>) -> Type<'_> {
    if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() }
}

/// Puts each access with those of the outermost loop in which its address stays the same.
fn group<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    bans: &Bans<'ir>,
) -> IndexVec<CellId, Cell<'ir>> {
    let (mut cells, mut ids) = (IndexVec::<CellId, Cell<'ir>>::new(), FxHashMap::default());
    for access in &nest.accesses {
        let Some(address) = access.plain_address().map(|it| terms.of(it)) else { continue };
        let access = access.instruction;
        let fits = |&id: &Loop| {
            terms.birth(address) <= nest.start(id) && !bans.banned.contains(&(access, id))
        };
        let Some(scope) = nest.loops_around(access.block()).into_iter().find(fits) else {
            continue;
        };
        let key = (scope, address, accessed_type(access));
        if cells.len() < MAX_CELLS || ids.contains_key(&key) {
            let create = || cells.push(Cell { scope, accesses: Vec::new(), known_value: None });
            let id = *ids.entry(key).or_insert_with(create);
            cells[id].accesses.push(access);
        }
    }
    cells
}

fn ban_if_hopeless<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    cell: &Cell<'ir>,
    bans: &mut Bans<'ir>,
) {
    let mut opaque = nest.accesses_of(cell.scope).filter(|it| {
        it.effects.may_write && it.plain_address().is_none() && !is_bulk(it.instruction)
    });
    let writer = opaque
        .find(|other| cell.accesses.iter().any(|&it| nest.touch(other.instruction, it).writes));
    let address = terms.of(cell.address());
    let has_no_name = |&it: &TermId| matches!(terms[it], Term::Join(_, Carrier::Cell(_)));
    if let Some(writer) = writer {
        bans.add(cell, writer.instruction, "this may write anywhere");
    } else if terms.leaves(address).iter().any(has_no_name) {
        bans.add(cell, cell.accesses[0], "its address comes from memory that the nest writes");
    }
}

/// LLVM often loads a cell before its loop and again after each store, and may join the two by a phi.
fn known_value<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    cell: &Cell<'ir>,
) -> Option<Value<'ir>> {
    let is_inside = |it: &Instruction<'ir>| nest.contains(cell.scope, it.block());
    let mut web = Vec::from_iter(cell.loads().map(Instruction::value));
    let mut phis = FxHashSet::default();
    while let Some(value) = web.pop() {
        let users = value.users().filter_map(Value::as_phi).filter(|it| is_inside(it));
        web.extend(users.filter(|&phi| phis.insert(phi)).map(|phi| phi.value()));
    }
    let joined = nest.blocks_of(cell.scope).flat_map(Block::phis).filter(|it| phis.contains(it));
    let joined = joined.flat_map(|phi| phi.operands());
    let mut candidates =
        Vec::from_iter(joined.filter(|it| !it.as_instruction().is_some_and(|it| is_inside(&it))));

    let (address, entry) = (terms.of(cell.address()), nest.entry(cell.scope).from);
    let above = std::iter::successors(Some(entry), |&it| nest.dominance.immediate_dominator(it));
    let mut above = above.flat_map(|it| it.instructions_backwards()).take(MAX_SEARCHED / 4);
    let is_same = |it: &Instruction<'ir>| {
        it.opcode() == Opcode::Load && it.ty() == cell.ty() && terms.of(it.operand(0)) == address
    };
    candidates
        .extend(cell.loads().next().and_then(|_| above.find(is_same)).map(Instruction::value));
    candidates.into_iter().find(|&it| holds(nest, terms, cell, it))
}

/// Whether every way to the cell's loop has loaded or stored `value` there, and not written since.
fn holds<'ir>(
    nest: &Nest<'_, 'ir>,
    terms: &mut Terms<'ir>,
    cell: &Cell<'ir>,
    value: Value<'ir>,
) -> bool {
    let address = terms.of(cell.address());
    let (mut sources, mut writers, mut budget) = (Vec::new(), Vec::new(), MAX_SEARCHED);
    let first = nest.entry(cell.scope);
    let mut wanted = FxHashMap::from_iter([(first.from, value)]);
    let mut pending = vec![first.from];
    let parts = terms.leaves(address);
    'blocks: while let Some(block) = pending.pop() {
        let value = wanted[&block];
        for instruction in block.instructions_backwards() {
            let effects = nest.host.effects(instruction);
            let moved = if effects.may_write {
                instruction.operands().next()
            } else {
                Some(instruction.value())
            };
            // After the nest, its assumptions need not have held.
            let has_left = |pointer: &Value<'ir>| {
                let is_inside = |block| nest.contains(nest.root, block);
                pointer
                    .as_instruction()
                    .is_some_and(|it| is_inside(it.block()) && !is_inside(block))
            };
            if effects.plain_bytes > 0
                && moved == Some(value)
                && instruction.address().filter(|it| !has_left(it)).map(|it| terms.of(it))
                    == Some(address)
            {
                sources.push(instruction);
                continue 'blocks;
            }
            // Above this the address, or the value, would be that of an earlier trip.
            let defines = |&part: &TermId| match terms[part] {
                Term::Outside(it) => it == instruction.value(),
                Term::Opaque(it) => it == instruction,
                _ => false,
            };
            if budget == 0
                || effects.declares_scope
                || parts.iter().any(defines)
                || instruction.value() == value && value.as_phi().is_none()
            {
                return false;
            }
            budget -= 1;
            writers.extend(effects.may_write.then_some(instruction));
        }
        let starts_trip = nest.contains(nest.root, block)
            && nest.moment(block, Phase::Entry) <= terms.birth(address);
        // A phi of other types may have flags that make it poison.
        let is_flagged =
            value.as_phi().is_some() && !value.ty().is_integer() && !value.ty().is_pointer();
        if starts_trip || is_flagged || nest.dominance.immediate_dominator(block).is_none() {
            return false;
        }
        for edge in
            nest.dominance.edges_into(block).filter(|it| nest.dominance.is_reachable(it.from))
        {
            let phi = value.as_phi().filter(|phi| phi.block() == block);
            let input = phi
                .and_then(|it| it.incoming().find(|it| it.1 == edge.from))
                .map_or(value, |it| it.0);
            match wanted.insert(edge.from, input) {
                None if !nest.contains(cell.scope, edge.from) => pending.push(edge.from),
                Some(old) if old == input => {}
                _ => return false,
            }
        }
    }
    // A store between the two may change the type of the memory, so the tags of neither suffice.
    let readers = || sources.iter().copied().chain(cell.loads());
    let is_harmless = |writer| readers().all(|it| !nest.touch(writer, it).writes);
    // A load whose metadata do not hold is poison, where the loop's own may not be.
    let is_as_good = |source: &Instruction<'ir>| {
        source.opcode() == Opcode::Store
            || source.has_noundef_metadata()
            || cell.loads().all(|load| source.promises_no_more_than(load))
    };
    writers.into_iter().all(is_harmless) && sources.iter().all(is_as_good)
}
