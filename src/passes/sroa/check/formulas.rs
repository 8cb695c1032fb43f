//! The results of operations that touch no memory.

use std::cmp::Ordering;
use std::iter::zip;

use super::bits::{self, Bit, State, find_poison};
use super::layout::Layout;
use super::program::Formula;
use crate::llvm::{Opcode, Relation, Sign};

/// No global or alloca lies below this address, and all are aligned to it.
pub const PAGE: u64 = 1 << 12;

/// `from` is the layout of the first operand and `to` that of the result. What is arbitrary
/// follows from `seed`.
pub fn evaluate(
    formula: &Formula,
    operands: &[&[Bit]],
    from: &Layout,
    to: &Layout,
    seed: u64,
) -> Vec<Bit> {
    match *formula {
        Formula::Literal(ref bits) => bits.clone(),
        Formula::Global => {
            let mut address = arbitrary(seed, to);
            bits::set_number(&mut address, (seed | 1).wrapping_mul(PAGE));
            address
        }
        Formula::Unknown => arbitrary(seed, to),
        Formula::Concatenate => operands.concat(),
        Formula::Cast(Opcode::BitCast) => to.decode(from.encode(operands[0])),
        Formula::Cast(opcode) => {
            lane_wise(operands[0], operands[0], from, to, |lane, _| cast(opcode, lane, to.lane()))
        }
        Formula::Binary(opcode) => {
            lane_wise(operands[0], operands[1], from, to, |left, right| binary(opcode, left, right))
        }
        Formula::Compare(relation) => {
            lane_wise(operands[0], operands[1], from, to, |left, right| {
                vec![compare(relation, left, right).map_or(Bit::UNDEF, Bit::new)]
            })
        }
        Formula::Select => {
            let lane = to.width / from.width;
            let choose =
                |bit: usize| select(operands[0][bit / lane], operands[1][bit], operands[2][bit]);
            (0..to.width).map(choose).collect()
        }
        Formula::Freeze => zip(operands[0], bits::arbitrary(seed, to.width))
            .map(|(&bit, other)| if bit.is_known() { bit } else { other })
            .collect(),
        Formula::Offset { constant, ref scales, width } => {
            let add = |sum: i64, (index, &scale): (&&[Bit], &i64)| {
                Some(sum.wrapping_add(bits::signed_number(index)?.wrapping_mul(scale)))
            };
            let offset = zip(&operands[1..], scales).try_fold(constant, add);
            let mut address = operands[0].to_vec();
            match (bits::number(&address), offset) {
                (_, Some(0)) => {}
                (Some(base), Some(offset)) => {
                    bits::set_number(&mut address[..width], base.wrapping_add_signed(offset));
                }
                _ => address
                    .fill(find_poison(operands.iter().copied().flatten()).unwrap_or(Bit::UNDEF)),
            }
            address
        }
        Formula::Extract(start) => operands[0][start..start + to.width].to_vec(),
        Formula::Insert(start) => {
            [&operands[0][..start], operands[1], &operands[0][start + operands[1].len()..]].concat()
        }
        Formula::Shuffle(ref mask) => {
            let (both, poison) = (operands.concat(), vec![Bit::POISON; to.lane()]);
            let lane = |index: Option<usize>| both.chunks(to.lane()).nth(index?);
            mask.iter().flat_map(|&index| lane(index).unwrap_or(&poison)).copied().collect()
        }
    }
}

/// A value without undef or poison, whose pointers lead to no alloca.
pub fn arbitrary(seed: u64, layout: &Layout) -> Vec<Bit> {
    let mut value = bits::arbitrary(seed, layout.width);
    for leaf in layout.leaves.iter().filter(|leaf| leaf.is_pointer) {
        value[leaf.bits.clone()].iter_mut().for_each(|bit| bit.has_provenance = true);
    }
    value
}

/// `operation` sees no poison.
fn lane_wise(
    left: &[Bit],
    right: &[Bit],
    from: &Layout,
    to: &Layout,
    operation: impl Fn(&[Bit], &[Bit]) -> Vec<Bit>,
) -> Vec<Bit> {
    let apply = |(left, right): (&[Bit], &[Bit])| match find_poison(left).or(find_poison(right)) {
        Some(poison) => vec![poison; to.lane()],
        None => operation(left, right),
    };
    Vec::from_iter(zip(left.chunks(from.lane()), right.chunks(from.lane())).map(apply)).concat()
}

fn cast(opcode: Opcode, lane: &[Bit], width: usize) -> Vec<Bit> {
    let mut result = bits::resize(lane.iter().copied(), width);
    if opcode == Opcode::AddrSpaceCast {
        result
            .iter_mut()
            .skip(lane.len())
            .for_each(|bit| *bit = Bit { state: State::Zero, ..lane[0] });
    } else if matches!(opcode, Opcode::IntToPtr | Opcode::PtrToInt) {
        result.iter_mut().for_each(|bit| bit.has_provenance = false);
    }
    result
}

fn binary(opcode: Opcode, left: &[Bit], right: &[Bit]) -> Vec<Bit> {
    let count = bits::number(right)
        .filter(|&places| places < left.len() as u64)
        .map(|places| places as usize);
    match (opcode, count) {
        (Opcode::And, _) => zip(left, right).map(|(left, &right)| left.and(right)).collect(),
        (Opcode::Or, _) => zip(left, right).map(|(left, &right)| left.or(right)).collect(),
        (Opcode::Mul, _) => bits::multiply(left, right),
        (Opcode::Sub, _) => match bits::number(left).zip(bits::number(right)) {
            Some((left_number, right_number)) if left.len() <= 64 => {
                let mut difference = vec![Bit::ZERO; left.len()];
                bits::set_number(&mut difference, left_number.wrapping_sub(right_number));
                difference
            }
            _ => vec![Bit::UNDEF; left.len()],
        },
        (Opcode::Shl, Some(count)) => bits::shift_left(left, count),
        (Opcode::LShr, Some(count)) => bits::resize(left[count..].iter().copied(), left.len()),
        _ => vec![Bit::POISON; left.len()],
    }
}

fn compare(relation: Relation, left: &[Bit], right: &[Bit]) -> Option<bool> {
    bits::number(left).and(bits::number(right))?;
    let highest_difference = zip(left, right).rposition(|(left, right)| left.state != right.state);
    let order = |sign| {
        highest_difference.map_or(Ordering::Equal, |index| {
            let is_sign = sign == Sign::Signed && index + 1 == left.len();
            if (left[index].state == State::One) == is_sign {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        })
    };
    Some(match relation {
        Relation::Equal => highest_difference.is_none(),
        Relation::NotEqual => highest_difference.is_some(),
        Relation::Less(sign) => order(sign).is_lt(),
        Relation::AtMost(sign) => order(sign).is_le(),
        Relation::Greater(sign) => order(sign).is_gt(),
        Relation::AtLeast(sign) => order(sign).is_ge(),
    })
}

fn select(condition: Bit, first: Bit, second: Bit) -> Bit {
    match condition.state {
        State::One => first,
        State::Zero => second,
        State::Poison => condition,
        State::Undef if first == second => first,
        State::Undef if first.is_known() && first.allows(second) => {
            Bit::new(first.state == State::One)
        }
        State::Undef => find_poison(&[first, second]).unwrap_or(Bit::UNDEF),
    }
}
