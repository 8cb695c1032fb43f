//! Reads the index of a GEP that chooses among a few constant offsets.

use smallvec::SmallVec;

use crate::llvm::{Binary, Builder, Instruction, Opcode, Sign, Value};

/// Each access becomes one for each place that it may go to, so a web with more can only be hoisted.
pub const MAX_TARGETS: usize = 16;

/// The index of a GEP that has only a few constant values, and the offset that each gives.
pub struct Index<'ir> {
    value: Value<'ir>,
    cases: SmallVec<[(Value<'ir>, i32); 2]>,
}

impl<'ir> Index<'ir> {
    /// Such an index is a select or a phi of constants, or an extended condition.
    pub fn of(gep: Instruction<'ir>) -> Option<Self> {
        let sum = gep.offset_sum()?;
        let [(value, scale)] = sum.terms[..] else { return None };
        let (source, ty) = (value.as_instruction()?, value.ty());
        let mut constants: SmallVec<[_; 2]> = match source.opcode() {
            Opcode::Select => source.operands().skip(1).collect(),
            Opcode::Phi if source.operand_count() <= MAX_TARGETS => source.operands().collect(),
            Opcode::ZExt if source.operand(0).ty().integer_width() == Some(1) => {
                [ty.integer(0u8), ty.integer(1u8)].into()
            }
            _ => return None,
        };
        constants.sort_by_key(|constant| constant.as_integer());
        constants.dedup();
        let case = |constant: Value<'ir>| {
            let number = Sign::Signed.read(constant.as_integer()?, ty.integer_width()?);
            Some((
                constant,
                (i128::from(sum.constant) + i128::from(scale) * number).try_into().ok()?,
            ))
        };
        let cases = constants.into_iter().map(case).collect::<Option<SmallVec<_>>>()?;
        (!cases.is_empty()).then_some(Self { value, cases })
    }

    pub fn choose(&self, gep: Instruction<'ir>) -> Value<'ir> {
        let builder = Builder { before: gep };
        let address = |offset: i32| {
            builder.plain(
                Binary::Offset,
                gep.operand(0),
                builder.integer_type(32).integer(offset.cast_unsigned()),
            )
        };
        self.cases[1..].iter().fold(address(self.cases[0].1), |rest, &(constant, offset)| {
            builder.plain_select(
                builder.binary(Binary::Equal, self.value, constant),
                address(offset),
                rest,
            )
        })
    }
}
