//! What the IR says about integers: constants, compares, flags and declared ranges.

use std::fmt;

use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::core::{LLVMGetICmpPredicate, LLVMGetIntTypeWidth};

use crate::llvm::ffi::{self, Sink};
use crate::llvm::{Instruction, Intrinsic, Opcode, Type, Value};

unsafe extern "C" {
    safe fn SsaWideInteger(value: Value<'_>, number: &mut Wide) -> bool;
    safe fn SsaNoWrapFlags(instruction: Instruction<'_>, no_wrap: &mut NoWrapFlags);
    safe fn SsaDropIntegerFlags(instruction: Instruction<'_>);
    safe fn SsaSwitchCases<'ir>(instruction: Instruction<'ir>, sink: Sink<'_, Value<'ir>>);
    fn SsaSetNoWrap(instruction: Instruction<'_>, is_signed: bool);
    fn SsaWideConstant<'ir>(ty: Type<'ir>, number: Wide) -> Value<'ir>;
    fn SsaDeclaredRanges(value: Value<'_>, sink: Sink<'_, Wide>);
    fn SsaBuildWithoutOverflow<'ir>(call: Instruction<'ir>) -> Value<'ir>;
}

/// The low and the high half of a `u128`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Wide(u64, u64);

impl Wide {
    fn get(self) -> u128 {
        u128::from(self.1) << 64 | u128::from(self.0)
    }
}

/// How bits are read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// In two's complement.
    Signed,
    /// As never negative.
    Unsigned,
}

impl Sign {
    /// The number that so many bits stand for.
    pub(crate) fn read(self, number: u64, bits: u32) -> i128 {
        let is_negative = self == Self::Signed && number >> (bits - 1) == 1;
        i128::from(number) - (i128::from(is_negative) << bits)
    }
}

/// The predicate of an `icmp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Relation {
    Equal,
    NotEqual,
    Less(Sign),
    AtMost(Sign),
    Greater(Sign),
    AtLeast(Sign),
}

impl Relation {
    /// What holds where this does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less(sign) => Self::AtLeast(sign),
            Self::AtMost(sign) => Self::Greater(sign),
            Self::Greater(sign) => Self::AtMost(sign),
            Self::AtLeast(sign) => Self::Less(sign),
        }
    }

    pub(crate) fn sign(self) -> Option<Sign> {
        self.as_order((), ()).map(|order| order.2)
    }

    /// Unless it is about equality: the lower operand, the upper, and the least gap between them.
    pub(crate) fn as_order<T>(self, a: T, b: T) -> Option<(T, T, Sign, i128)> {
        match self {
            Self::Less(sign) => Some((a, b, sign, 1)),
            Self::AtMost(sign) => Some((a, b, sign, 0)),
            Self::Greater(sign) => Some((b, a, sign, 1)),
            Self::AtLeast(sign) => Some((b, a, sign, 0)),
            Self::Equal | Self::NotEqual => None,
        }
    }

    /// The same, said of the operands in the other order.
    pub fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less(sign) => Self::Greater(sign),
            Self::AtMost(sign) => Self::AtLeast(sign),
            Self::Greater(sign) => Self::Less(sign),
            Self::AtLeast(sign) => Self::AtMost(sign),
        }
    }
}

/// As in `.ll` files.
impl fmt::Display for Relation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, order) = match *self {
            Self::Equal => return out.write_str("eq"),
            Self::NotEqual => return out.write_str("ne"),
            Self::Less(sign) => (sign, "lt"),
            Self::AtMost(sign) => (sign, "le"),
            Self::Greater(sign) => (sign, "gt"),
            Self::AtLeast(sign) => (sign, "ge"),
        };
        write!(out, "{}{order}", if sign == Sign::Signed { 's' } else { 'u' })
    }
}

/// The readings under which an instruction's result is poison unless it is exact.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct NoWrapFlags {
    /// `nsw`, or `nneg` on a `zext`.
    pub signed: bool,
    /// `nuw`.
    pub unsigned: bool,
}

impl NoWrapFlags {
    pub fn holds(self, sign: Sign) -> bool {
        if sign == Sign::Signed { self.signed } else { self.unsigned }
    }
}

impl<'ir> Type<'ir> {
    /// Its number of bits, if it is a scalar integer.
    pub fn integer_width(self) -> Option<u32> {
        // SAFETY: it is an integer type.
        self.is_integer().then(|| unsafe { LLVMGetIntTypeWidth(self.raw()) })
    }

    /// A constant of this integer type, truncated to fit.
    pub(crate) fn integer(self, number: impl Into<u128>) -> Value<'ir> {
        assert!(self.is_integer());
        let number = number.into();
        // SAFETY: it is an integer type.
        unsafe { SsaWideConstant(self, Wide(number as u64, (number >> 64) as u64)) }
    }
}

impl Value<'_> {
    /// Its number without sign, if it is a scalar integer constant of at most 128 bits.
    pub fn as_wide_integer(self) -> Option<u128> {
        let mut number = Wide::default();
        SsaWideInteger(self, &mut number).then(|| number.get())
    }

    /// The first and last number of each range, perhaps wrapping, to which attributes and metadata
    /// confine this integer of at most 128 bits.
    pub(crate) fn declared_ranges(self) -> impl Iterator<Item = (u128, u128)> {
        assert!(self.ty().integer_width().is_some_and(|width| width <= 128));
        let mut ends = Vec::new();
        // SAFETY: the numbers fit.
        unsafe { SsaDeclaredRanges(self, Sink::new(&mut |end: Wide| ends.push(end.get()))) };
        (0..ends.len() / 2).map(move |index| (ends[2 * index], ends[2 * index + 1]))
    }
}

impl<'ir> Instruction<'ir> {
    /// Its predicate, if it is an `icmp`.
    pub fn relation(self) -> Option<Relation> {
        // SAFETY: it is an icmp.
        let predicate = || unsafe { LLVMGetICmpPredicate(self.raw()) };
        (self.opcode() == Opcode::ICmp).then(|| match predicate() {
            LLVMIntEQ => Relation::Equal,
            LLVMIntNE => Relation::NotEqual,
            LLVMIntUGT => Relation::Greater(Sign::Unsigned),
            LLVMIntUGE => Relation::AtLeast(Sign::Unsigned),
            LLVMIntULT => Relation::Less(Sign::Unsigned),
            LLVMIntULE => Relation::AtMost(Sign::Unsigned),
            LLVMIntSGT => Relation::Greater(Sign::Signed),
            LLVMIntSGE => Relation::AtLeast(Sign::Signed),
            LLVMIntSLT => Relation::Less(Sign::Signed),
            LLVMIntSLE => Relation::AtMost(Sign::Signed),
        })
    }

    pub(crate) fn no_wrap(self) -> NoWrapFlags {
        let mut no_wrap = NoWrapFlags::default();
        SsaNoWrapFlags(self, &mut no_wrap);
        no_wrap
    }

    /// Drops the flags that may make its integer result poison, and the ranges of what it passes.
    pub(crate) fn drop_integer_flags(self) {
        SsaDropIntegerFlags(self);
    }

    /// If it is a `switch`, the value that leads to each successor after the default.
    pub fn cases(self) -> Vec<Value<'ir>> {
        ffi::collect(|sink| SsaSwitchCases(self, sink))
    }

    /// Adds the plain operation before this checked one, with the promise that it is exact.
    pub(crate) fn build_without_overflow(self) -> Value<'ir> {
        assert!(matches!(self.intrinsic(), Some(Intrinsic::WithOverflow(..))));
        // SAFETY: it is such a call.
        unsafe { SsaBuildWithoutOverflow(self) }
    }
}

impl Value<'_> {
    /// Adds `nsw` or `nuw` to new arithmetic or a new `trunc`, unless that has been folded.
    pub(crate) fn with_no_wrap(self, sign: Sign) -> Self {
        if let Some(instruction) = self.as_instruction() {
            use Opcode::*;
            assert!(matches!(instruction.opcode(), Add | Sub | Mul | Trunc));
            // SAFETY: it can have these flags.
            unsafe { SsaSetNoWrap(instruction, sign == Sign::Signed) }
        }
        self
    }
}
