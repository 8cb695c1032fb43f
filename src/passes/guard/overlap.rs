//! Derives the tests that keep the accesses of a loop apart.

use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Basis, Meaning, Polynomial, Side};
use super::cells::Cell;
use super::demands::Demand;
use super::nest::{Access, Moment, is_bulk};
use super::terms::TermId;
use crate::analysis::claims::MemoryOperand;
use crate::graph::Loop;
use crate::llvm::{Instruction, Intrinsic, Sign, Touch};

/// A range that its type alone bounds, and that is longer, is likely to hold whatever it is tested against.
const MAX_LOOSE_BYTES: i128 = 1 << 22;
/// What a number is taken to be, to guess whether a test within one object can pass.
const TYPICAL_NUMBER: i128 = 100;

/// The first and the last byte that an access may touch between entering a loop and leaving it.
#[derive(Clone)]
struct Reach<'ir> {
    operand: MemoryOperand<'ir>,
    pointer: TermId,
    first: Polynomial,
    last: Polynomial,
    basis: Basis<'ir>,
}

/// That one instruction keeps away from a cell or from another instruction.
#[derive(Clone)]
pub struct Separation<'ir> {
    pub other: MemoryOperand<'ir>,
    /// The least and the most by which its bytes lie above those that it keeps away from.
    pub distances: [Polynomial; 2],
    pub demands: Vec<Demand>,
}

/// What an instruction does that cannot be kept apart from a cell.
pub type Conflict<'ir> = (Instruction<'ir>, &'static str);

/// What another access may do to a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Danger {
    Write,
    Read,
    /// A write that its type sets apart. C lets it put the memory to a new use, so a store to the
    /// cell must not move past it.
    Reuse,
}

#[derive(Default)]
pub struct Overlaps<'ir> {
    /// By the instruction, the operand that is its address, and the loop.
    reaches: FxHashMap<(Instruction<'ir>, usize, Loop), Option<Reach<'ir>>>,
}

impl<'ir> Overlaps<'ir> {
    /// Separates a cell from all that may do one thing to it.
    pub fn separate(
        &mut self,
        algebra: &mut Algebra<'_, '_, 'ir>,
        cell: &Cell<'ir>,
        danger: Danger,
    ) -> Result<Vec<Separation<'ir>>, Conflict<'ir>> {
        let (nest, mut separations) = (algebra.nest, Vec::new());
        let from_writers = danger != Danger::Read;
        for Access { instruction: other, effects } in nest.accesses_of(cell.scope) {
            let mut touches = cell.accesses.iter().map(|&it| nest.touch(other, it));
            let matters = !cell.accesses.contains(&other)
                && match danger {
                    Danger::Write => effects.may_write && touches.any(|it| it.writes),
                    Danger::Read => effects.may_read && touches.any(|it| it.reads),
                    Danger::Reuse => {
                        effects.may_write
                            && !touches.any(|it| it.writes)
                            && cell
                                .stores()
                                .any(|it| nest.host.may_overwrite(other, it, nest.trust))
                    }
                };
            if !matters {
                continue;
            }
            let operand = match effects.plain_bytes {
                0 if !is_bulk(other) => return Err((other, "this may read it")),
                0 if !from_writers && other.intrinsic() == Some(Intrinsic::SetMemory) => continue,
                0 => usize::from(!from_writers),
                _ => usize::from(effects.may_write),
            };
            let own = own_reach(algebra, cell)
                .ok_or((cell.accesses[0], "its address cannot be compared"))?;
            let reach = self.reach(algebra, other, operand, cell.scope);
            let reach =
                reach.ok_or((other, "the range of this access is not known before the loop"))?;
            separations
                .push(keep_apart(algebra, &own, &reach, cell.scope).map_err(|why| (other, why))?);
        }
        Ok(separations)
    }

    /// Separates a store from those other accesses of an innermost loop that the vectoriser would
    /// test by their whole ranges, or whose values `ssa-reuse` could carry. Accesses that move in
    /// step with it are left out: in-place work is common, and LLVM has a finer test for them.
    pub fn separate_streams(
        &mut self,
        algebra: &mut Algebra<'_, '_, 'ir>,
        store: Instruction<'ir>,
        others: &[Access<'ir>],
        id: Loop,
    ) -> Option<Vec<Separation<'ir>>> {
        let (own, own_step) = (self.reach(algebra, store, 1, id)?, step(algebra, store, id)?);
        let mut separations = Vec::new();
        for &Access { instruction: other, effects } in others {
            let Touch { reads, writes } = algebra.nest.touch(other, store);
            let reach = self
                .reach(algebra, other, effects.may_write.into(), id)
                .filter(|_| reads || writes);
            let (Some(reach), Some(step)) = (reach, step(algebra, other, id)) else { continue };
            let origins =
                [own.pointer, reach.pointer].map(|it| algebra.terms.origin(algebra.nest, it));
            if origins[0] != origins[1]
                && (step.1 != own_step.1 || is_revisited(algebra, &step, others, id))
            {
                separations.extend(keep_apart(algebra, &own, &reach, id).ok());
            }
        }
        Some(separations)
    }

    fn reach(
        &mut self,
        algebra: &mut Algebra<'_, '_, 'ir>,
        access: Instruction<'ir>,
        operand: usize,
        id: Loop,
    ) -> Option<Reach<'ir>> {
        let find = || {
            let (mut basis, mut length) = (Basis::default(), Basis::default());
            let pointer = algebra.terms.of(access.operand(operand));
            let address = algebra.form(pointer)?;
            let bytes = match access.effects().plain_bytes {
                0 => {
                    let bytes = algebra.terms.of(access.operand(2));
                    algebra.exactly(bytes, Sign::Unsigned, &mut length)?
                }
                bytes => i128::from(bytes).into(),
            };
            basis.include(&length, Some(access.block()));
            let place = (access.block(), algebra.nest.start(id));
            let first = algebra.bound(&address, Side::Least, place, &mut basis)?;
            let last =
                algebra.bound(&(&address + &bytes).plus(-1), Side::Most, place, &mut basis)?;
            let operand = MemoryOperand { instruction: access, index: operand };
            Some(Reach { operand, pointer, first, last, basis })
        };
        self.reaches.entry((access, operand, id)).or_insert_with(find).clone()
    }
}

fn own_reach<'ir>(algebra: &mut Algebra<'_, '_, 'ir>, cell: &Cell<'ir>) -> Option<Reach<'ir>> {
    let pointer = algebra.terms.of(cell.address());
    let first = algebra.form(pointer)?;
    let last = first.plus(i128::from(cell.accesses[0].effects().plain_bytes) - 1);
    let operand = MemoryOperand::of(cell.accesses[0]);
    Some(Reach { operand, pointer, first, last, basis: Basis::default() })
}

/// Where a plain access starts, and how far it moves on each trip.
pub fn step<'ir>(
    algebra: &mut Algebra<'_, '_, 'ir>,
    access: Instruction<'ir>,
    id: Loop,
) -> Option<(Polynomial, Polynomial)> {
    let pointer = algebra.terms.of(access.address()?);
    let address = algebra.form(pointer)?;
    let address = algebra.expand(address, access.block(), &mut Basis::default());
    let (step, start) = address.split(algebra.symbol(Meaning::Trip(id)))?;
    Some((start, step)).filter(|(start, _)| algebra.is_known_by(start, algebra.nest.start(id)))
}

/// Whether two loads from where an access reads come to the same address on different trips.
fn is_revisited<'ir>(
    algebra: &mut Algebra<'_, '_, 'ir>,
    own: &(Polynomial, Polynomial),
    all: &[Access<'ir>],
    id: Loop,
) -> bool {
    let Some(stride) = own.1.as_constant().filter(|&it| it != 0) else { return false };
    let loads = all.iter().filter(|it| it.effects.is_plain_load());
    let gaps =
        loads.filter_map(|it| (&step(algebra, it.instruction, id)?.0 - &own.0).as_constant());
    Vec::from_iter(gaps).iter().any(|&gap| gap != 0 && gap % stride == 0)
}

/// What makes two reaches disjoint, each time that their loop is entered.
fn keep_apart<'ir>(
    algebra: &mut Algebra<'_, '_, 'ir>,
    own: &Reach<'ir>,
    other: &Reach<'ir>,
    id: Loop,
) -> Result<Separation<'ir>, &'static str> {
    const UNKNOWN: &str = "the range of this access is not known before the loop";
    let (mut basis, place) = (own.basis.clone(), (algebra.nest.header(id), Moment::OUTSIDE));
    basis.include(&other.basis, None);
    let low = algebra
        .bound(&(&other.first - &own.last), Side::Least, place, &mut basis)
        .ok_or(UNKNOWN)?;
    let high =
        algebra.bound(&(&other.last - &own.first), Side::Most, place, &mut basis).ok_or(UNKNOWN)?;
    let length = &high - &low;
    if length.symbols().any(|it| algebra.is_address(it)) {
        return Err(UNKNOWN);
    }
    let (claims, _) = algebra.settle(&basis).ok_or(UNKNOWN)?;
    let mut separation = Separation {
        other: other.operand,
        distances: [low.clone(), high.clone()],
        demands: claims.into_iter().map(Demand::NotNegative).collect(),
    };

    let space = 1 << algebra.width(own.pointer).ok_or(UNKNOWN)?;
    let (least, most) = (algebra.interval(&low), algebra.interval(&high));
    if 0 < least.low && most.high < space || -space < least.low && most.high < 0 {
        return Ok(separation);
    }
    if basis.is_loose && length.constant() > MAX_LOOSE_BYTES {
        return Err(UNKNOWN);
    }
    let addresses = low.partition(|it| algebra.is_address(it)).0;
    let origins = [own.pointer, other.pointer].map(|it| algebra.terms.origin(algebra.nest, it));
    let is_field = algebra.terms.parts(own.pointer).0 == origins[0];
    let seems_apart = addresses == 0.into()
        && (algebra.guess(&low, TYPICAL_NUMBER) > 0 || algebra.guess(&high, TYPICAL_NUMBER) < 0);
    if least.high <= 0 && 0 <= most.low || origins[0] == origins[1] && !is_field && !seems_apart {
        return Err("this access is likely to touch it");
    }
    let is_backwards = addresses.parts().next().is_some_and(|(_, coefficient)| coefficient < 0);
    separation.demands.push(if is_backwards {
        Demand::Apart(-&high, -&low)
    } else {
        Demand::Apart(low, high)
    });
    Ok(separation)
}
