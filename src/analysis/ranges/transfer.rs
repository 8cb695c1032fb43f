//! Transfer functions: the range of an operation's result, from those of its operands.
//!
//! A result that is poison, or whose computation is undefined, need not be in the range. Each
//! function works on one span of each operand at a time, within which the sign is known.

use super::range::{Range, Span};
use crate::llvm::{Intrinsic, NoWrapFlags, Opcode, Relation, Sign};

/// An operation on two integers of one width.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binary {
    /// One of LLVM's binary operators.
    Operator(Opcode, NoWrapFlags),
    /// `Min`, `Max`, `Saturating`, or the flag of `WithOverflow`.
    Intrinsic(Intrinsic),
    Compare(Relation),
}

/// An operation on one integer.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unary {
    /// Extends under a reading, or truncates.
    Resize(Sign, NoWrapFlags),
    Abs,
    CountBits,
}

impl Binary {
    pub fn apply(self, a: Range, b: Range) -> Range {
        let width = match self {
            Self::Compare(_) | Self::Intrinsic(Intrinsic::WithOverflow(..)) => 1,
            _ => a.width(),
        };
        let pairs = a.spans().flat_map(|a| b.spans().map(move |b| (a, b)));
        let results = pairs.map(|(x, y)| {
            let pair = Pair { like: a, a: x, b: y };
            match self {
                Self::Operator(opcode, no_wrap) => pair.operator(opcode, no_wrap),
                Self::Intrinsic(intrinsic) => pair.intrinsic(intrinsic),
                Self::Compare(relation) => {
                    let can = |relation| !pair.span(x).such_that(relation, pair.span(y)).is_empty();
                    truth(can(relation.negated()), can(relation))
                }
            }
        });
        results.fold(Range::empty(width), Range::join)
    }
}

impl Unary {
    pub const IDENTITY: Self =
        Self::Resize(Sign::Unsigned, NoWrapFlags { signed: false, unsigned: false });

    /// `width` is that of the result.
    pub fn apply(self, a: Range, width: u32) -> Range {
        let on_span = |(first, last): Span| match self {
            Self::Resize(sign, no_wrap) => {
                let (least, greatest) = (a.with_sign(first), a.with_sign(last));
                let start = if sign == Sign::Signed { least as u128 } else { first };
                let mut range = Range::from_arc(width, start, last - first);
                if no_wrap.signed {
                    range = range.meet(Range::from_signed(width, least, greatest));
                }
                if no_wrap.unsigned {
                    range = range.meet(Range::from_unsigned(width, first, last));
                }
                range
            }
            Self::Abs => {
                let (least, greatest) = magnitude(a, (first, last));
                Range::from_unsigned(width, least, greatest)
            }
            Self::CountBits => Range::from_unsigned(width, 0, width.into()),
        };
        a.spans().map(on_span).fold(Range::empty(width), Range::join)
    }
}

/// The numbers of `source` that resizing under `sign` takes into `image`.
pub(super) fn preimage(source: Range, sign: Sign, image: Range) -> Range {
    let resize = |sign, range, like: Range| {
        Unary::Resize(sign, NoWrapFlags::default()).apply(range, like.width())
    };
    if source.width() < image.width() {
        source.meet(resize(sign, image.meet(resize(sign, source, image)), source))
    } else if source.needed_bits() <= image.width() {
        let sign = if source.is_never_negative() { Sign::Unsigned } else { Sign::Signed };
        source.meet(resize(sign, image, source))
    } else {
        source
    }
}

fn truth(can_be_false: bool, can_be_true: bool) -> Range {
    Range::from_unsigned(1, (!can_be_false).into(), can_be_true.into())
}

fn magnitude(like: Range, (first, last): Span) -> Span {
    let (a, b) = (like.with_sign(first).unsigned_abs(), like.with_sign(last).unsigned_abs());
    (a.min(b), a.max(b))
}

/// The bounds of an exact result under one reading. Past 128 bits they saturate.
struct Exact {
    /// The results that the width can hold.
    fitting: Range,
    may_fall_short: bool,
    may_exceed: bool,
    /// All results, wrapped.
    wrapped: Range,
}

/// One span of each operand.
#[derive(Clone, Copy)]
struct Pair {
    /// Any range of their width.
    like: Range,
    a: Span,
    b: Span,
}

impl Pair {
    fn span(self, (first, last): Span) -> Range {
        Range::from_unsigned(self.like.width(), first, last)
    }

    fn is_negative(self, span: Span) -> bool {
        self.like.with_sign(span.0) < 0
    }

    fn operator(self, opcode: Opcode, no_wrap: NoWrapFlags) -> Range {
        let Self { a, b, like } = self;
        match opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul => self.arithmetic(opcode, no_wrap),
            Opcode::UDiv | Opcode::URem => self.span(divide(opcode == Opcode::URem, a, b)),
            Opcode::SDiv | Opcode::SRem => {
                let is_remainder = opcode == Opcode::SRem;
                let (least, greatest) =
                    divide(is_remainder, magnitude(like, a), magnitude(like, b));
                if least <= greatest
                    && self.is_negative(a) != (self.is_negative(b) && !is_remainder)
                {
                    Range::from_arc(like.width(), greatest.wrapping_neg(), greatest - least)
                } else {
                    self.span((least, greatest))
                }
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr => self.shift(opcode, no_wrap),
            Opcode::And | Opcode::Or | Opcode::Xor => self.bitwise(opcode),
            _ => Range::full(like.width()),
        }
    }

    fn arithmetic(self, opcode: Opcode, no_wrap: NoWrapFlags) -> Range {
        let Self { a, b, like } = self;
        let steps = (a.1 - a.0) + (b.1 - b.0);
        let mut range = match opcode {
            Opcode::Add => Range::from_arc(like.width(), a.0.wrapping_add(b.0), steps),
            Opcode::Sub => Range::from_arc(like.width(), a.0.wrapping_sub(b.1), steps),
            _ if steps == 0 => Range::constant(like.width(), a.0.wrapping_mul(b.0)),
            _ => Range::full(like.width()),
        };
        for sign in [Sign::Signed, Sign::Unsigned] {
            if no_wrap.holds(sign) || opcode == Opcode::Mul {
                let Exact { fitting, wrapped, .. } = self.exact(opcode, sign);
                range = range.meet(if no_wrap.holds(sign) { fitting } else { wrapped });
            }
        }
        range
    }

    /// Sums, differences and products all have their extremes at the corners.
    fn exact(self, opcode: Opcode, sign: Sign) -> Exact {
        let Self { a, b, like } = self;
        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
        macro_rules! bounds {
            ($read:expr, $range:expr, $least:expr, $greatest:expr) => {{
                // An overflow is kept as the bound that it passed, with a direction.
                let results = corners.map(|(x, y)| {
                    let (x, y) = ($read(x), $read(y));
                    let (checked, saturated) = match opcode {
                        Opcode::Add => (x.checked_add(y), x.saturating_add(y)),
                        Opcode::Sub => (x.checked_sub(y), x.saturating_sub(y)),
                        _ => (x.checked_mul(y), x.saturating_mul(y)),
                    };
                    (saturated, checked.map_or(if saturated > 0 { 1 } else { -1 }, |_| 0))
                });
                let low = results.into_iter().fold(results[0], Ord::min);
                let high = results.into_iter().fold(results[0], Ord::max);
                let steps =
                    if (low.1, high.1) == (0, 0) { high.0.abs_diff(low.0) } else { u128::MAX };
                let is_outside = high.1 < 0 || low.1 > 0;
                Exact {
                    fitting: if is_outside {
                        Range::empty(like.width())
                    } else {
                        $range(like.width(), low.0, high.0)
                    },
                    may_fall_short: low < ($least, 0),
                    may_exceed: high > ($greatest, 0),
                    wrapped: Range::from_arc(like.width(), low.0 as u128, steps),
                }
            }};
        }
        let greatest = (like.mask() >> 1) as i128;
        match sign {
            Sign::Signed => {
                bounds!(|it| like.with_sign(it), Range::from_signed, !greatest, greatest)
            }
            Sign::Unsigned => bounds!(|it: u128| it, Range::from_unsigned, 0, like.mask()),
        }
    }

    fn shift(self, opcode: Opcode, no_wrap: NoWrapFlags) -> Range {
        let Self { a, b, like } = self;
        let width = like.width();
        if b.0 >= width.into() {
            return Range::empty(width);
        }
        let (least, most) = (b.0 as u32, b.1.min((width - 1).into()) as u32);
        match opcode {
            Opcode::Shl => {
                // As a factor, the sign bit would be negative.
                let signed = no_wrap.signed && most < width - 1;
                let product = Binary::Operator(Opcode::Mul, NoWrapFlags { signed, ..no_wrap });
                product.apply(self.span(a), self.span((1 << least, 1 << most)))
            }
            Opcode::AShr if self.is_negative(a) => {
                Range::from_signed(width, like.with_sign(a.0) >> least, like.with_sign(a.1) >> most)
            }
            _ => self.span((a.0 >> most, a.1 >> least)),
        }
    }

    fn bitwise(self, opcode: Opcode) -> Range {
        let Self { a, b, like } = self;
        // The bits above the highest in which a span's ends differ are the same throughout.
        let unknown = |(first, last): Span| u128::MAX.unbounded_shr((first ^ last).leading_zeros());
        let set = |span @ (first, _): Span| first & !unknown(span);
        let possible = |span @ (first, _): Span| first | unknown(span);
        let mask = like.mask();
        self.span(match opcode {
            Opcode::And => (set(a) & set(b), (possible(a) & possible(b)).min(a.1).min(b.1)),
            Opcode::Or => ((set(a) | set(b)).max(a.0).max(b.0), possible(a) | possible(b)),
            _ if b == (mask, mask) => (mask - a.1, mask - a.0),
            _ => {
                let unknown = unknown(a) | unknown(b);
                ((a.0 ^ b.0) & !unknown, (a.0 ^ b.0) | unknown)
            }
        })
    }

    fn intrinsic(self, intrinsic: Intrinsic) -> Range {
        let Self { a, b, like } = self;
        let flip = |sign| if sign == Sign::Signed { (like.mask() >> 1) + 1 } else { 0 };
        let ordered = |sign, pick: fn(u128, u128) -> u128| {
            let end = |x: u128, y: u128| pick(x ^ flip(sign), y ^ flip(sign)) ^ flip(sign);
            self.span((end(a.0, b.0), end(a.1, b.1)))
        };
        match intrinsic {
            Intrinsic::Min(sign) => ordered(sign, u128::min),
            Intrinsic::Max(sign) => ordered(sign, u128::max),
            Intrinsic::Saturating(opcode, sign) => {
                let Exact { fitting, may_fall_short, may_exceed, .. } = self.exact(opcode, sign);
                let ends = [(may_fall_short, flip(sign)), (may_exceed, like.mask() ^ flip(sign))];
                let reached = ends.into_iter().filter(|&(is_reached, _)| is_reached);
                reached.map(|(_, end)| self.span((end, end))).fold(fitting, Range::join)
            }
            Intrinsic::WithOverflow(opcode, sign) => {
                let exact = self.exact(opcode, sign);
                truth(!exact.fitting.is_empty(), exact.may_fall_short || exact.may_exceed)
            }
            _ => Range::full(like.width()),
        }
    }
}

/// Unsigned quotients or remainders. The span is backwards if the divisor can only be zero.
fn divide(is_remainder: bool, a: Span, b: Span) -> Span {
    if b.1 == 0 {
        return (1, 0);
    }
    let quotients = (a.0 / b.1, a.1 / b.0.max(1));
    if !is_remainder {
        quotients
    } else if quotients.0 == quotients.1 {
        (a.0 - quotients.0 * b.1, a.1 - quotients.0 * b.0.max(1))
    } else {
        (0, a.1.min(b.1 - 1))
    }
}
