//! Spells each choice among addresses as a phi or a select with something to choose.

use smallvec::SmallVec;

use super::uses::{self, Obstacle, Role};
use super::webs::MAX_TARGETS;
use crate::analysis::Dominance;
use crate::llvm::{Binary, Builder, Instruction, Opcode, Sign, Value};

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
        constants.sort_by_key(|it| it.as_integer());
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

    fn choose(&self, gep: Instruction<'ir>) -> Value<'ir> {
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

/// Returns whether anything has changed.
pub fn spell_out<'ir>(dominance: &Dominance<'ir>, allocas: &[Instruction<'ir>]) -> bool {
    let mut choices = Vec::new();
    for &alloca in allocas {
        uses::walk(dominance, alloca, |operand, _, role| {
            choices.extend((role == Role::Blocks(Obstacle::Chosen)).then(|| operand.user()));
            true
        });
    }
    dominance.sort(&mut choices);
    let mut is_changed = false;
    for choice in choices {
        let plain = match choice.opcode() {
            Opcode::GetElementPtr => Index::of(choice).map(|it| it.choose(choice)),
            _ => only_input(choice),
        };
        if let Some(plain) = plain {
            choice.replace_uses_with(plain);
            choice.erase();
            is_changed = true;
        }
    }
    is_changed
}

fn only_input(choice: Instruction<'_>) -> Option<Value<'_>> {
    if let Some(test) = choice.condition().and_then(Value::as_integer) {
        return Some(choice.operand(if test == 1 { 1 } else { 2 }));
    }
    let mut inputs = choice.operands().skip(usize::from(choice.opcode() == Opcode::Select));
    inputs.next().filter(|&first| inputs.all(|it| it == first))
}
