//! Numbers the values of a nest as if its locations were variables that nothing else writes.
//!
//! Two values with one term are equal, unless one is poison. A phi of a header counts as its first
//! value until a pass over the nest shows otherwise.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::freezes::RemovableFreeze;
use super::locations::{LocationId, Locations};
use crate::analysis::loops::nest::{Nest, Phase, ProgramPoint};
use crate::analysis::symbolic::{Expressions, Operands, promises};
use crate::graph::index_type;
use crate::llvm::{Block, Instruction, NoWrapFlags, Opcode, Phi, Type, Value};

/// What lies deeper in an expression is opaque, so that walks of terms may recurse.
const MAX_DEPTH: u32 = 96;
/// How far before the nest the first values of its phis are taken apart.
const MAX_OUTSIDE_DEPTH: u32 = 4;

index_type! {
    pub struct TermId
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term<'ir> {
    Outside(Value<'ir>),
    /// A pointer and some bytes more.
    Offset(TermId, i64),
    /// What an instruction that cannot trap gives on these operands, without its flags.
    Operation(Instruction<'ir>, Operands<TermId>),
    /// What a location holds as its loop is entered.
    Initial(LocationId),
    /// What a load, which nothing with an effect comes before, gives on the first trip, and its address.
    FirstLoad(Instruction<'ir>, TermId),
    /// What a phi of the header is as a run starts.
    Start(Phi<'ir>),
    Join(Block<'ir>, Carrier<'ir>),
    Opaque(Instruction<'ir>),
}

impl<'ir> Term<'ir> {
    /// The one instruction that it stands for.
    fn source(&self) -> Option<Instruction<'ir>> {
        match *self {
            Self::Outside(value) => value.as_instruction(),
            Self::Opaque(instruction) => Some(instruction),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Carrier<'ir> {
    Phi(Phi<'ir>),
    Location(LocationId),
}

struct Entry<'ir> {
    term: Term<'ir>,
    ty: Type<'ir>,
    defined_at: ProgramPoint,
    depth: u32,
    /// Those that all its instructions have, and keep.
    flags: NoWrapFlags,
}

#[derive(Default)]
pub struct Terms<'ir> {
    entries: IndexVec<TermId, Entry<'ir>>,
    ids: FxHashMap<Term<'ir>, TermId>,
    operations: FxHashMap<Operands<TermId>, Vec<(Instruction<'ir>, TermId)>>,
    values: FxHashMap<Value<'ir>, TermId>,
    outside_addresses: FxHashMap<(Block<'ir>, Operands<Value<'ir>>), Instruction<'ir>>,
    /// What each written location holds after each block of its loop.
    contents: FxHashMap<(LocationId, Block<'ir>), TermId>,
    initials: FxHashMap<LocationId, TermId>,
}

impl<'ir> std::ops::Index<TermId> for Terms<'ir> {
    type Output = Term<'ir>;

    fn index(&self, id: TermId) -> &Term<'ir> {
        &self.entries[id].term
    }
}

impl<'ir> Terms<'ir> {
    /// For a pass that keeps all loads and each `freeze`.
    pub fn plain(nest: &Nest<'_, 'ir>) -> Self {
        Self::new(nest, &Locations::default(), &[])
    }

    pub fn new(
        nest: &Nest<'_, 'ir>,
        locations: &Locations<'ir>,
        freezes: &[RemovableFreeze<'ir>],
    ) -> Self {
        let phis = nest.all_loops().flat_map(|id| nest.header(id).phis());
        let stepping = phis.filter(|&phi| is_stepped(nest, phi));
        let mut varying =
            FxHashSet::from_iter(stepping.map(|phi| (phi.block(), Carrier::Phi(phi))));
        let count = nest.blocks.iter().flat_map(|block| block.instructions()).count();
        loop {
            let mut terms = Self::default();
            terms.values.reserve(2 * count);
            terms.ids.reserve(count);
            terms.operations.reserve(count / 2);
            let presumed = terms.read(nest, locations, freezes, &varying);
            let count = varying.len();
            for (header, carrier, term) in presumed {
                if terms.input(nest, carrier, nest.latch(nest.loop_of(header))) != term {
                    varying.insert((header, carrier));
                }
            }
            if varying.len() == count {
                for source in freezes.iter().flat_map(|freeze| &freeze.sources) {
                    let term = terms.of(source.value());
                    terms.entries[term].flags = NoWrapFlags::default();
                }
                return terms;
            }
        }
    }

    /// Returns the joins of headers that it took to keep their first value, with that value.
    fn read(
        &mut self,
        nest: &Nest<'_, 'ir>,
        locations: &Locations<'ir>,
        freezes: &[RemovableFreeze<'ir>],
        varying: &FxHashSet<(Block<'ir>, Carrier<'ir>)>,
    ) -> Vec<(Block<'ir>, Carrier<'ir>, TermId)> {
        // The sources of a `freeze` lose their flags, so no value that keeps its own may stand in for one.
        let phis = nest
            .blocks
            .iter()
            .flat_map(|block| block.phis())
            .filter(|_| freezes.is_empty() && !nest.is_run());
        for (input, from) in phis.flat_map(Phi::incoming) {
            if nest.dominance.is_reachable(from) {
                self.learn_outside(nest, input, MAX_OUTSIDE_DEPTH);
            }
        }

        let mut presumed = Vec::new();
        for &block in &nest.blocks {
            let headed = nest.headed_by(block);
            let mut carriers =
                Vec::from_iter(block.phis().map(|phi| (Carrier::Phi(phi), phi.ty())));
            for (id, location) in locations.iter_enumerated() {
                if headed == Some(location.scope) {
                    let initial = match location.known_value {
                        Some(value) if nest.is_run() => self.start(value.as_phi().expect("a phi")),
                        Some(value) => self.of(value),
                        None => {
                            self.add(Term::Initial(id), location.ty(), nest.start(location.scope))
                        }
                    };
                    self.initials.insert(id, initial);
                    self.contents.insert((id, nest.entry(location.scope).from), initial);
                }
                if location.is_written() && nest.contains(location.scope, block) {
                    carriers.push((Carrier::Location(id), location.ty()));
                }
            }
            for (carrier, ty) in carriers {
                let sources = nest.dominance.edges_into(block).map(|edge| edge.from);
                let mut inputs = sources
                    .filter(|&from| nest.dominance.is_reachable(from))
                    .filter(|&from| headed.is_none_or(|id| from != nest.latch(id)))
                    .map(|from| self.input(nest, carrier, from));
                let first = inputs.next().expect("the block is reachable");
                let term =
                    if inputs.all(|input| input == first) && !varying.contains(&(block, carrier)) {
                        presumed.extend(headed.map(|_| (block, carrier, first)));
                        first
                    } else {
                        self.add(Term::Join(block, carrier), ty, nest.point(block, Phase::Phis))
                    };
                match carrier {
                    Carrier::Phi(phi) => self.values.insert(phi.value(), term),
                    Carrier::Location(id) => self.contents.insert((id, block), term),
                };
            }
            for instruction in block.instructions().filter(|other| other.as_phi().is_none()) {
                match freezes.iter().any(|removable| removable.freeze == instruction) {
                    true => {
                        let frozen = self.of(instruction.operand(0));
                        self.values.insert(instruction.value(), frozen);
                    }
                    false => self.read_instruction(nest, locations, instruction),
                }
            }
        }
        presumed
    }

    fn read_instruction(
        &mut self,
        nest: &Nest<'_, 'ir>,
        locations: &Locations<'ir>,
        instruction: Instruction<'ir>,
    ) {
        let term = match locations.accessed_by(instruction) {
            Some(id) if instruction.opcode() == Opcode::Store => {
                let stored = self.of(instruction.operand(0));
                self.contents.insert((id, instruction.block()), stored);
                return;
            }
            Some(id) if locations[id].is_written() => {
                Some(self.contents[&(id, instruction.block())])
            }
            Some(id) => Some(self.initials[&id]),
            None if instruction.ty().is_void() => return,
            None if is_numbered(instruction) => {
                let operands = instruction.operands().map(|operand| self.of(operand)).collect();
                self.operation(instruction, operands)
            }
            None => None,
        };
        let opaque = || {
            self.add(
                Term::Opaque(instruction),
                instruction.ty(),
                nest.point(instruction.block(), Phase::Body),
            )
        };
        let term = term.unwrap_or_else(opaque);
        self.values.insert(instruction.value(), term);
    }

    /// Lets operations in the nest turn out to repeat those that lead to a value from before it.
    fn learn_outside(&mut self, nest: &Nest<'_, 'ir>, value: Value<'ir>, depth: u32) {
        let source =
            value.as_instruction().filter(|&source| !nest.holds(source) && is_numbered(source));
        if let Some(source) = source.filter(|_| depth > 0 && !self.values.contains_key(&value)) {
            source.operands().for_each(|operand| self.learn_outside(nest, operand, depth - 1));
            let (operands, term) =
                (source.operands().map(|operand| self.of(operand)).collect(), self.of(value));
            self.operations.entry(operands).or_default().push((source, term));
        }
    }

    /// The term of a value that has been read, or that comes from outside.
    pub fn of(&mut self, value: Value<'ir>) -> TermId {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let (mut base, mut offset) = (value, 0i64);
        for _ in 0..MAX_OUTSIDE_DEPTH {
            let Some((gep, step)) =
                base.as_instruction().and_then(|gep| Some((gep, fixed_step(gep)?)))
            else {
                break;
            };
            (base, offset) = (gep.operand(0), offset + step);
        }
        let base = self.first_twin(base);
        let base = self.add(Term::Outside(base), base.ty(), ProgramPoint::OUTSIDE);
        let term = self.offset(base, offset);
        self.values.insert(value, term);
        term
    }

    /// One address for those that a block before the nest computes alike, as it does after unrolling.
    fn first_twin(&mut self, address: Value<'ir>) -> Value<'ir> {
        let is_gep = |source: &Instruction<'ir>| source.opcode() == Opcode::GetElementPtr;
        let Some(gep) = address.as_instruction().filter(is_gep) else { return address };
        let key = (gep.block(), gep.operands().collect());
        let first = *self.outside_addresses.entry(key).or_insert(gep);
        let is_twin = first.is_same_operation(gep) && first.promises_no_more_than(gep);
        if is_twin { first.value() } else { address }
    }

    /// The same, if it has been asked for or read.
    pub fn known(&self, value: Value<'ir>) -> Option<TermId> {
        self.values.get(&value).copied()
    }

    /// What a load gives on the first trip, on which it has this fixed address.
    pub(super) fn first_load(&mut self, load: Instruction<'ir>, address: TermId) -> TermId {
        self.add(Term::FirstLoad(load, address), load.ty(), ProgramPoint::OUTSIDE)
    }

    /// What a join takes from a predecessor.
    pub fn input(
        &mut self,
        nest: &Nest<'_, 'ir>,
        carrier: Carrier<'ir>,
        from: Block<'ir>,
    ) -> TermId {
        debug_assert!(nest.dominance.is_reachable(from));
        match carrier {
            Carrier::Phi(phi) if nest.is_run() && from == nest.entry(nest.root).from => {
                self.start(phi)
            }
            Carrier::Phi(phi) => self.of(phi.input(from)),
            Carrier::Location(id) => self.contents[&(id, from)],
        }
    }

    fn start(&mut self, phi: Phi<'ir>) -> TermId {
        self.add(Term::Start(phi), phi.ty(), ProgramPoint::OUTSIDE)
    }

    /// Nothing if it would be too deep.
    pub fn operation(
        &mut self,
        model: Instruction<'ir>,
        operands: Operands<TermId>,
    ) -> Option<TermId> {
        if let Some(step) = fixed_step(model) {
            return Some(self.offset(operands[0], step));
        }
        let stands_in = |&&(other, term): &&(Instruction<'ir>, TermId)| {
            let has_flags = !matches!(self[term], Term::Operation(..));
            other.is_same_operation(model)
                && other.is_disjoint() == model.is_disjoint()
                && (!has_flags || other.promises_no_more_than(model))
        };
        if let Some(&(_, known)) =
            self.operations.get(&operands).and_then(|known| known.iter().find(stands_in))
        {
            let (flags, own) = (&mut self.entries[known].flags, promises(model));
            (flags.signed, flags.unsigned) =
                (flags.signed && own.signed, flags.unsigned && own.unsigned);
            return Some(known);
        }
        let depth = operands.iter().map(|&operand| self.entries[operand].depth + 1).max()?;
        let defined_at = operands
            .iter()
            .map(|&operand| self.defined_at(operand))
            .max()
            .filter(|_| depth <= MAX_DEPTH)?;
        let term = Term::Operation(model, operands.clone());
        let id = self.entries.push(Entry {
            term,
            ty: model.ty(),
            defined_at,
            depth,
            flags: promises(model),
        });
        self.operations.entry(operands).or_default().push((model, id));
        Some(id)
    }

    pub fn offset(&mut self, pointer: TermId, bytes: i64) -> TermId {
        let (base, bytes) = (self.parts(pointer).0, self.parts(pointer).1 + bytes);
        if bytes == 0 {
            return base;
        }
        let id = self.add(Term::Offset(base, bytes), self.ty(base), self.defined_at(base));
        self.entries[id].depth = self.entries[base].depth + 1;
        id
    }

    fn add(&mut self, term: Term<'ir>, ty: Type<'ir>, defined_at: ProgramPoint) -> TermId {
        let push = |term: &Term<'ir>| {
            let flags = term.source().map(promises).unwrap_or_default();
            self.entries.push(Entry { term: term.clone(), ty, defined_at, depth: 0, flags })
        };
        *self.ids.entry(term).or_insert_with_key(push)
    }

    pub fn find(&self, term: &Term<'ir>) -> Option<TermId> {
        self.ids.get(term).copied()
    }

    /// A pointer as another one and a number of bytes.
    pub fn parts(&self, pointer: TermId) -> (TermId, i64) {
        match self[pointer] {
            Term::Offset(base, bytes) => (base, bytes),
            _ => (pointer, 0),
        }
    }

    /// The pointer from which another is reached by offsets.
    pub fn origin(&mut self, nest: &Nest<'_, 'ir>, mut pointer: TermId) -> TermId {
        for _ in 0..MAX_DEPTH {
            pointer = match (self[pointer].clone(), self.operands(pointer)) {
                (Term::Offset(base, _), _) => base,
                (Term::Join(block, carrier), _) => match nest.headed_by(block) {
                    Some(id) => self.input(nest, carrier, nest.entry(id).from),
                    None => break,
                },
                (_, Some((gep, operands))) if gep.opcode() == Opcode::GetElementPtr => operands[0],
                _ => break,
            };
        }
        pointer
    }

    /// The terms that one is computed from, itself included.
    pub fn leaves(&self, id: TermId) -> Vec<TermId> {
        let (mut seen, mut found) = (FxHashSet::from_iter([id]), vec![id]);
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let operands = match &self[id] {
                Term::Offset(base, _) | Term::FirstLoad(_, base) => std::slice::from_ref(base),
                Term::Operation(_, operands) => operands,
                _ => &[],
            };
            found.extend(operands.iter().filter(|&&operand| seen.insert(operand)));
            next += 1;
        }
        found
    }

    pub fn ty(&self, id: TermId) -> Type<'ir> {
        self.entries[id].ty
    }

    /// When the last thing that it depends on is known.
    pub fn defined_at(&self, id: TermId) -> ProgramPoint {
        self.entries[id].defined_at
    }

    pub fn is_fixed(&self, id: TermId) -> bool {
        self.defined_at(id) == ProgramPoint::OUTSIDE
    }

    /// The readings under which each of its values is poison if it wraps. On a `zext`, `nneg` counts
    /// as the signed one.
    pub fn flags(&self, id: TermId) -> NoWrapFlags {
        self.entries[id].flags
    }
}

impl<'ir> Expressions<'ir> for Terms<'ir> {
    type Node = TermId;

    fn operands(&mut self, id: TermId) -> Option<(Instruction<'ir>, Operands<TermId>)> {
        if let Term::Operation(model, operands) = &self[id] {
            return Some((*model, operands.clone()));
        }
        let source = self[id].source().filter(|source| source.is_pure())?;
        Some((source, source.operands().map(|operand| self.of(operand)).collect()))
    }

    fn number(&self, id: TermId) -> Option<u64> {
        if let Term::Outside(value) = self[id] { value.as_integer() } else { None }
    }
}

/// Whether each trip computes a header's phi from itself. To know that saves a pass over the nest.
fn is_stepped<'ir>(nest: &Nest<'_, 'ir>, phi: Phi<'ir>) -> bool {
    let next = phi.input(nest.latch(nest.loop_of(phi.block()))).as_instruction();
    next.is_some_and(|next| {
        next.is_pure()
            && fixed_step(next) != Some(0)
            && next.operands().any(|old| old == phi.value())
    })
}

/// Floating-point values never decide an address or a trip count, short of a conversion.
fn is_numbered(instruction: Instruction<'_>) -> bool {
    let ty = instruction.ty();
    !ty.is_float() && !ty.is_vector() && instruction.is_speculatable()
}

/// What a GEP adds, if that is a constant that sums cannot overflow with.
fn fixed_step(instruction: Instruction<'_>) -> Option<i64> {
    let sum =
        (instruction.opcode() == Opcode::GetElementPtr).then(|| instruction.offset_sum())??;
    let is_plain = sum.terms.is_empty() && !instruction.ty().is_in_other_address_space();
    i32::try_from(sum.constant).ok().filter(|_| is_plain).map(i64::from)
}
