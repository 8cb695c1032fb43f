//! Reads an instruction as arithmetic on true integers.

use super::expressions::Expressions;
use super::interval::Side;
use super::polynomial::Polynomial;
use crate::llvm::{Instruction, Intrinsic, NoWrapFlags, Opcode, Sign};

/// How an integer of up to 64 bits, or an address, follows from its operands.
pub enum Definition<Node> {
    /// A sum, a difference or a product, also the result of an `llvm.*.with.overflow`.
    Arithmetic(Opcode, Node, Node),
    /// A shift to the left by a constant, with its factor.
    Scaled(Node, i128),
    ShiftLeft(Node, Node),
    Not(Node),
    Truncation(Node),
    /// So many low bits, read with or without sign.
    Extension(Node, u32, Sign),
    /// A pointer, some bytes more, and indices with their scales.
    Address(Node, i64, Vec<(Part<Node>, i64)>),
    /// By a positive constant. Only an `sdiv` rounds towards zero.
    Quotient {
        dividend: Node,
        divisor: i128,
        sign: Sign,
        rounds_down: bool,
    },
    /// A quotient by a variable, which lies between zero and its dividend.
    Shrunk(Node, Sign),
    Remainder(Node, Node, Sign),
    And(Node, Node),
    /// If it is `disjoint`, it is a sum or else poison.
    Or {
        operands: [Node; 2],
        is_sum: bool,
    },
    Xor(Node, Node),
    /// A minimum or a maximum.
    Extreme(Side, Node, Node, Sign),
    /// `llvm.usub.sat`.
    Monus(Node, Node),
    Select([Node; 3]),
    BitCount,
}

/// What a polynomial needs of an operand.
#[derive(Clone, Copy)]
pub enum Part<Node> {
    /// Any number that equals it modulo its width.
    Congruent(Node),
    /// Just the number that so many of its low bits stand for.
    Exact(Node, u32, Sign),
}

impl<Node: Copy + PartialEq> Definition<Node> {
    pub fn of<'ir>(all: &mut impl Expressions<'ir, Node = Node>, node: Node) -> Option<Self> {
        use {Opcode::*, Sign::*};
        let (model, operands) = all.operands(node)?;
        if model.opcode() == GetElementPtr {
            return Self::of_address(model, &operands);
        }
        let bits = model.ty().integer_width().filter(|&bits| bits <= 64)?;
        let (a, b) = (*operands.first()?, operands.get(1).copied());
        let number = b.and_then(|b| all.number(b));
        let power = number.filter(|&places| places < bits.into()).map(|places| 1 << places);
        let from = model.operand(0).ty();
        let quotient = |divisor: Option<i128>, sign| {
            let (divisor, rounds_down) = (divisor.filter(|&by| by > 0)?, model.opcode() != SDiv);
            Some(Self::Quotient { dividend: a, divisor, sign, rounds_down })
        };
        Some(match model.opcode() {
            opcode @ (Add | Sub | Mul) => Self::Arithmetic(opcode, a, b?),
            Shl if number.is_some() => Self::Scaled(a, power?),
            Shl => Self::ShiftLeft(a, b?),
            Trunc => Self::Truncation(a),
            PtrToInt => {
                let module = model.block().function().module();
                let is_whole = module.is_plain_address(from) && module.index_bits(from)? == bits;
                is_whole.then_some(Self::Truncation(a))?
            }
            ZExt => Self::Extension(a, from.integer_width()?, Unsigned),
            SExt => Self::Extension(a, from.integer_width()?, Signed),
            // InstCombine writes an extension of a truncation in these two ways.
            And if bits == 64 && number == Some(u32::MAX.into()) => {
                Self::Extension(a, 32, Unsigned)
            }
            AShr if bits == 64 && number == Some(32) => match all.operands(a) {
                Some((shift, inner)) if shift.opcode() == Shl && Some(inner[1]) == b => {
                    Self::Extension(inner[0], 32, Signed)
                }
                _ => quotient(power, Signed)?,
            },
            LShr | UDiv if number.is_none() => Self::Shrunk(a, Unsigned),
            AShr if number.is_none() => Self::Shrunk(a, Signed),
            LShr => quotient(power, Unsigned)?,
            AShr => quotient(power, Signed)?,
            UDiv => quotient(number.map(i128::from), Unsigned)?,
            SDiv => quotient(number.map(|divisor| Signed.read(divisor, bits)), Signed)?,
            URem => Self::Remainder(a, b?, Unsigned),
            SRem => Self::Remainder(a, b?, Signed),
            And => Self::And(a, b?),
            Or => Self::Or { operands: [a, b?], is_sum: model.is_disjoint() },
            Xor if number.is_some_and(|mask| Signed.read(mask, bits) == -1) => Self::Not(a),
            Xor => Self::Xor(a, b?),
            Select => Self::Select([a, b?, operands[2]]),
            ExtractValue if model.extracted_field() == Some(0) => {
                let (call, operands) = all.operands(a)?;
                let Intrinsic::WithOverflow(opcode, _) = call.intrinsic()? else { return None };
                Self::Arithmetic(opcode, operands[0], operands[1])
            }
            _ => match model.intrinsic()? {
                Intrinsic::Min(sign) => Self::Extreme(Side::Least, a, b?, sign),
                Intrinsic::Max(sign) => Self::Extreme(Side::Most, a, b?, sign),
                Intrinsic::Saturating(Sub, Unsigned) => Self::Monus(a, b?),
                Intrinsic::CountBits => Self::BitCount,
                _ => return None,
            },
        })
    }

    fn of_address(gep: Instruction<'_>, operands: &[Node]) -> Option<Self> {
        let sum = gep.offset_sum()?;
        let indices = sum.terms.into_iter().map(|(index, scale)| {
            let node = operands[gep.operands().position(|operand| operand == index)?];
            Some(match index.ty().integer_width()? {
                narrow if narrow < sum.bits => (Part::Exact(node, narrow, Sign::Signed), scale),
                _ => (Part::Congruent(node), scale),
            })
        });
        Some(Self::Address(operands[0], sum.constant, indices.collect::<Option<_>>()?))
    }

    /// One that equals it modulo its width, unless it is poison.
    pub fn polynomial(
        &self,
        mut of: impl FnMut(Part<Node>) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        use Part::{Congruent, Exact};
        match *self {
            Self::Arithmetic(Opcode::Add, a, b) | Self::Or { operands: [a, b], is_sum: true } => {
                Some(&of(Congruent(a))? + &of(Congruent(b))?)
            }
            Self::Arithmetic(Opcode::Sub, a, b) => Some(&of(Congruent(a))? - &of(Congruent(b))?),
            Self::Arithmetic(_, a, b) => of(Congruent(a))?.times(&of(Congruent(b))?),
            Self::Scaled(a, factor) => of(Congruent(a))?.scaled(factor),
            Self::Not(a) => Some((-&of(Congruent(a))?).plus(-1)),
            Self::Truncation(a) => of(Congruent(a)),
            Self::Extension(a, bits, sign) => of(Exact(a, bits, sign)),
            Self::Address(base, bytes, ref indices) => {
                let start = of(Congruent(base))?.plus(bytes.into());
                indices.iter().try_fold(start, |sum, &(index, scale)| {
                    Some(&sum + &of(index)?.times(&i128::from(scale).into())?)
                })
            }
            _ => None,
        }
        .filter(Polynomial::is_small)
    }

    /// Whether the [polynomial](Self::polynomial) is its very value under a reading, if the operands
    /// are read so too and these flags hold.
    pub fn is_exact(&self, flags: NoWrapFlags, sign: Sign) -> bool {
        match *self {
            Self::Extension(_, _, by) => by == Sign::Unsigned || sign == Sign::Signed,
            Self::Not(_) => sign == Sign::Signed,
            _ => flags.holds(sign),
        }
    }
}

/// The readings under which an instruction is poison if it wraps.
pub fn promises(instruction: Instruction<'_>) -> NoWrapFlags {
    let both = NoWrapFlags { signed: true, unsigned: true };
    if instruction.is_disjoint() { both } else { instruction.no_wrap() }
}
