//! Every transfer function against the operation itself: on all ranges of up to three bits, on all
//! intervals of four, and around the edges of the widest types.

use super::Range;
use super::transfer::{Binary, Unary, preimage};
use crate::llvm::{Intrinsic, NoWrapFlags, Opcode, Relation, Sign};

const SIGNS: [Sign; 2] = [Sign::Signed, Sign::Unsigned];

fn no_wrap() -> [NoWrapFlags; 4] {
    [0, 1, 2, 3].map(|bits| NoWrapFlags { signed: bits & 1 != 0, unsigned: bits & 2 != 0 })
}

fn relations() -> Vec<Relation> {
    use Relation::*;
    let ordered = SIGNS.map(|it| [Less(it), AtMost(it), Greater(it), AtLeast(it)]);
    [&[Equal, NotEqual], ordered.as_flattened()].concat()
}

fn binaries() -> Vec<Binary> {
    use Opcode::*;
    let mut all = Vec::from_iter(relations().into_iter().map(Binary::Compare));
    all.extend(
        [Add, Sub, Mul, Shl].iter().flat_map(|&it| no_wrap().map(|by| Binary::Operator(it, by))),
    );
    all.extend(
        [UDiv, SDiv, URem, SRem, LShr, AShr, And, Or, Xor]
            .map(|it| Binary::Operator(it, no_wrap()[0])),
    );
    for sign in SIGNS {
        all.extend([Intrinsic::Min(sign), Intrinsic::Max(sign)].map(Binary::Intrinsic));
        all.extend([Add, Sub].map(|it| Binary::Intrinsic(Intrinsic::Saturating(it, sign))));
        all.extend([Add, Sub, Mul].map(|it| Binary::Intrinsic(Intrinsic::WithOverflow(it, sign))));
    }
    all
}

/// Each range with some of its numbers: all of them at small widths.
fn samples(width: u32) -> Vec<(Range, Vec<u128>)> {
    let mask = u128::MAX >> (128 - width);
    let mut points = match width {
        ..=4 => Vec::from_iter(0..=mask),
        _ => vec![0, 1, 3, u128::from(width) - 1, 1 << (width / 2), mask >> 1],
    };
    points.extend(points.clone().iter().map(|it| mask - it));
    points.sort_unstable();
    points.dedup();
    let spans = |half: &[u128]| {
        let from = |(index, &first): (usize, &u128)| {
            Vec::from_iter(
                half[index..].iter().map(|&last| Range::from_unsigned(width, first, last)),
            )
        };
        Vec::from_iter(half.iter().enumerate().flat_map(from).chain([Range::empty(width)]))
    };
    let (low, high) = points.split_at(points.len() / 2);
    let ranges = match width {
        ..=3 => spans(low)
            .iter()
            .flat_map(|&a| spans(high).into_iter().map(move |b| a.join(b)))
            .collect(),
        _ => spans(&points),
    };
    let members = |range: Range| points.iter().copied().filter(|&it| range.contains(it)).collect();
    ranges.into_iter().map(|range| (range, members(range))).collect()
}

fn signed(width: u32, bits: u128) -> i128 {
    if bits >> (width - 1) == 0 { bits as i128 } else { (bits | u128::MAX << (width - 1)) as i128 }
}

fn holds(relation: Relation, width: u32, a: u128, b: u128) -> bool {
    let order = |sign| {
        if sign == Sign::Signed { signed(width, a).cmp(&signed(width, b)) } else { a.cmp(&b) }
    };
    match relation {
        Relation::Equal => a == b,
        Relation::NotEqual => a != b,
        Relation::Less(sign) => order(sign).is_lt(),
        Relation::AtMost(sign) => order(sign).is_le(),
        Relation::Greater(sign) => order(sign).is_gt(),
        Relation::AtLeast(sign) => order(sign).is_ge(),
    }
}

/// The result, unless it is poison or undefined.
fn run(operation: Binary, width: u32, a: u128, b: u128) -> Option<u128> {
    use Opcode::*;
    let (mask, x, y) = (u128::MAX >> (128 - width), signed(width, a), signed(width, b));
    let wrapped = |opcode| {
        mask & match opcode {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            _ => a.wrapping_mul(b),
        }
    };
    let overflows = |opcode, sign| match (opcode, sign) {
        (Add, Sign::Signed) => x.checked_add(y) != Some(signed(width, wrapped(Add))),
        (Sub, Sign::Signed) => x.checked_sub(y) != Some(signed(width, wrapped(Sub))),
        (_, Sign::Signed) => x.checked_mul(y) != Some(signed(width, wrapped(Mul))),
        (Add, _) => a.checked_add(b) != Some(wrapped(Add)),
        (Sub, _) => a < b,
        _ => a.checked_mul(b) != Some(wrapped(Mul)),
    };
    let divides = y != 0 && !(y == -1 && a == mask / 2 + 1);
    Some(
        mask & match operation {
            Binary::Compare(relation) => holds(relation, width, a, b).into(),
            Binary::Operator(opcode @ (Add | Sub | Mul), no_wrap) => SIGNS
                .iter()
                .all(|&it| !no_wrap.holds(it) || !overflows(opcode, it))
                .then(|| wrapped(opcode))?,
            Binary::Operator(Shl | LShr | AShr, _) if b >= width.into() => return None,
            Binary::Operator(Shl, no_wrap) => Some(a << b & mask).filter(|&it| {
                (!no_wrap.unsigned || it >> b == a)
                    && (!no_wrap.signed || signed(width, it) >> b == x)
            })?,
            Binary::Operator(LShr, _) => a >> b,
            Binary::Operator(AShr, _) => (x >> b) as u128,
            Binary::Operator(UDiv, _) => a.checked_div(b)?,
            Binary::Operator(URem, _) => a.checked_rem(b)?,
            Binary::Operator(SDiv, _) => divides.then(|| x / y)? as u128,
            Binary::Operator(SRem, _) => divides.then(|| x % y)? as u128,
            Binary::Operator(And, _) => a & b,
            Binary::Operator(Or, _) => a | b,
            Binary::Operator(Xor, _) => a ^ b,
            Binary::Intrinsic(Intrinsic::Min(sign)) => {
                if holds(Relation::Less(sign), width, a, b) {
                    a
                } else {
                    b
                }
            }
            Binary::Intrinsic(Intrinsic::Max(sign)) => {
                if holds(Relation::Less(sign), width, a, b) {
                    b
                } else {
                    a
                }
            }
            Binary::Intrinsic(Intrinsic::WithOverflow(opcode, sign)) => {
                overflows(opcode, sign).into()
            }
            Binary::Intrinsic(Intrinsic::Saturating(opcode, sign)) => match (opcode, sign) {
                _ if !overflows(opcode, sign) => wrapped(opcode),
                (_, Sign::Signed) => mask / 2 + u128::from(x < 0),
                (Add, _) => mask,
                _ => 0,
            },
            _ => unreachable!(),
        },
    )
}

#[test]
fn binary_operations_hold_every_result() {
    for width in [1, 2, 3, 4, 64, 127, 128] {
        let samples = samples(width);
        for operation in binaries() {
            for ((a, xs), (b, ys)) in
                samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b)))
            {
                let range = operation.apply(*a, *b);
                for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                    let Some(result) = run(operation, width, x, y) else { continue };
                    assert!(
                        range.contains(result),
                        "i{width} {operation:?} of {x} in {a}, {y} in {b}: {range}"
                    );
                    if a.as_constant().and(b.as_constant()).is_some() {
                        assert_eq!(
                            range.as_constant(),
                            Some(result),
                            "i{width} {operation:?} {x} {y}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn unary_operations_hold_every_result() {
    let widths = [1, 2, 3, 4, 64, 128];
    for (from, to) in widths.iter().flat_map(|&from| widths.map(|to| (from, to))) {
        let images = samples(to);
        for (range, numbers) in samples(from) {
            for (&x, sign) in numbers.iter().flat_map(|x| SIGNS.map(|sign| (x, sign))) {
                let extended = if sign == Sign::Signed { signed(from, x) as u128 } else { x };
                let result = extended & u128::MAX >> (128 - to);
                let is_exact = |by| {
                    if by == Sign::Signed {
                        signed(to, result) == signed(from, x)
                    } else {
                        result == x
                    }
                };
                for no_wrap in no_wrap() {
                    let is_poison = SIGNS.iter().any(|&by| no_wrap.holds(by) && !is_exact(by));
                    assert!(
                        is_poison || Unary::Resize(sign, no_wrap).apply(range, to).contains(result)
                    );
                }
                for (image, _) in images.iter().filter(|(it, _)| from != to && it.contains(result))
                {
                    assert!(preimage(range, sign, *image).contains(x), "{x} in {range} to {image}");
                }
                assert!(Unary::Abs.apply(range, from).contains(signed(from, x).unsigned_abs()));
                let counts = [
                    x.count_ones(),
                    x.trailing_zeros().min(from),
                    x.leading_zeros() - (128 - from),
                ];
                assert!(
                    counts
                        .iter()
                        .all(|&it| Unary::CountBits.apply(range, from).contains(it.into()))
                );
            }
        }
    }
}

#[test]
fn lattice_operations_lose_no_number() {
    for width in [1, 2, 3, 128] {
        let samples = samples(width);
        for ((a, xs), (b, ys)) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
            for wider in [a.join(*b), a.widen(*b, &[]), a.widen(*b, &[1, 2, 5])] {
                assert!(xs.iter().chain(ys).all(|&it| wider.contains(it)));
            }
            for &x in xs {
                assert_eq!(a.meet(*b).contains(x), b.contains(x));
                assert!(
                    b.spans()
                        .all(|(first, last)| b.contains(x) || a.without(first, last).contains(x))
                );
                for relation in relations() {
                    let passes = ys.iter().any(|&y| holds(relation, width, x, y));
                    assert!(!passes || a.such_that(relation, *b).contains(x));
                }
            }
        }
    }
}
