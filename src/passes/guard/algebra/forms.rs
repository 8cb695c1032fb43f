//! Writes terms as polynomials that equal them modulo their width.

use super::assumptions::Assumptions;
use super::symbols::{Algebra, SymbolKind};
use crate::analysis::{Interval, Polynomial};
use crate::llvm::{Instruction, Intrinsic, Opcode, Sign};
use crate::passes::guard::nest::ProgramPoint;
use crate::passes::guard::terms::{Term, TermId};

/// A larger factor is that of a hash, which is meant to wrap.
const MAX_FACTOR_BITS: u32 = 24;

impl<'ir> Algebra<'_, 'ir> {
    /// Nothing unless it is an integer or an address.
    pub fn form(&mut self, term: TermId) -> Option<Polynomial> {
        if let Some(known) = self.forms.get(&term) {
            return Some(known.clone());
        }
        let bits = self.width(term)?;
        let is_fixed = self.terms.defined_at(term) == ProgramPoint::OUTSIDE;
        let form = match (self.terms.number(term), self.terms[term].clone()) {
            (Some(number), _) => Some(Sign::Signed.read(number, bits).into()),
            (_, Term::Offset(base, bytes)) => Some(self.form(base)?.plus(bytes.into())),
            (_, Term::Opaque(_)) => None,
            _ if is_fixed => self.fixed_form(term, bits),
            _ => self.varying_form(term, bits).filter(Polynomial::is_small),
        };
        let form = form.unwrap_or_else(|| match is_fixed {
            true => self.symbol(SymbolKind::Fixed(term, self.usual_sign(term))).into(),
            false => self.symbol(SymbolKind::Variable(term)).into(),
        });
        self.forms.insert(term, form.clone());
        Some(form)
    }

    /// The reading that is likelier to be meant.
    pub(super) fn usual_sign(&self, term: TermId) -> Sign {
        let is_signed =
            self.width(term) == Some(64) || self.terms.ty(term).integer_width() >= Some(32);
        if is_signed { Sign::Signed } else { Sign::Unsigned }
    }

    /// The guard can use a fixed term as it is. It is taken apart only to show what others share.
    fn fixed_form(&mut self, term: TermId, bits: u32) -> Option<Polynomial> {
        let (base, added) = match self.terms.operands(term)? {
            (model, operands)
                if is_sum(model) && bits == 64 && self.terms.number(operands[1]).is_some() =>
            {
                (operands[0], self.form(operands[1])?)
            }
            _ => (term, 0.into()),
        };
        let kind = match self.terms.operands(base) {
            Some((model, operands))
                if extension(model).is_some() && self.terms.number(operands[0]).is_none() =>
            {
                SymbolKind::Fixed(operands[0], extension(model)?)
            }
            _ if base == term => return None,
            _ => SymbolKind::Fixed(base, Sign::Signed),
        };
        Some(&self.symbol(kind).into() + &added)
    }

    fn varying_form(&mut self, term: TermId, bits: u32) -> Option<Polynomial> {
        let (model, operands) = self.terms.operands(term)?;
        let number = operands.get(1).and_then(|&term| self.terms.number(term));
        let extended = |this: &mut Self, term, bits, sign| {
            Some(this.symbol(SymbolKind::Extended(term, bits, sign)).into())
        };
        match model.opcode() {
            _ if is_sum(model) => self.arithmetic(Opcode::Add, operands[0], operands[1]),
            opcode @ (Opcode::Sub | Opcode::Mul) => {
                self.arithmetic(opcode, operands[0], operands[1])
            }
            Opcode::Shl
                if number.is_none()
                    && self.terms.defined_at(operands[1]) == ProgramPoint::OUTSIDE =>
            {
                self.form(operands[0])?.times(&self.symbol(SymbolKind::Power(operands[1])).into())
            }
            Opcode::Shl => {
                let places = number.filter(|&places| places <= MAX_FACTOR_BITS.into())?;
                self.form(operands[0])?.times(&(1 << places).into())
            }
            Opcode::Xor if Sign::Signed.read(number?, bits) == -1 => {
                Some((-&self.form(operands[0])?).plus(-1))
            }
            Opcode::Trunc => self.form(operands[0]),
            Opcode::PtrToInt if self.width(operands[0]) == Some(bits) => self.form(operands[0]),
            Opcode::ZExt | Opcode::SExt => {
                extended(self, operands[0], self.width(operands[0])?, extension(model)?)
            }
            Opcode::And if number == Some(u32::MAX.into()) && bits == 64 => {
                extended(self, operands[0], 32, Sign::Unsigned)
            }
            Opcode::AShr if number == Some(32) && bits == 64 => {
                let (shift, inner) = self.terms.operands(operands[0])?;
                (shift.opcode() == Opcode::Shl && inner[1] == operands[1]).then_some(())?;
                extended(self, inner[0], 32, Sign::Signed)
            }
            Opcode::ExtractValue if model.extracted_field() == Some(0) => {
                let (call, operands) = self.terms.operands(operands[0])?;
                let Intrinsic::WithOverflow(opcode, _) = call.intrinsic()? else { return None };
                self.arithmetic(opcode, operands[0], operands[1])
            }
            Opcode::GetElementPtr => {
                let sum = model.offset_sum().filter(|sum| sum.bits == bits)?;
                let mut address = self.form(operands[0])?.plus(sum.constant.into());
                for (index, scale) in sum.terms {
                    let index = operands[model.operands().position(|operand| operand == index)?];
                    let index = match self.width(index)? {
                        narrow if narrow >= bits => self.form(index)?,
                        _ if self.terms.defined_at(index) == ProgramPoint::OUTSIDE => {
                            self.reading(index, Sign::Signed)?
                        }
                        narrow => extended(self, index, narrow, Sign::Signed)?,
                    };
                    address = &address + &index.times(&i128::from(scale).into())?;
                }
                Some(address)
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, opcode: Opcode, a: TermId, b: TermId) -> Option<Polynomial> {
        let (a, b) = (self.form(a)?, self.form(b)?);
        let is_hash = b.as_constant().is_some_and(|it| it.unsigned_abs() >> MAX_FACTOR_BITS > 0);
        combine(opcode, &a, &b).filter(|_| opcode != Opcode::Mul || !is_hash)
    }

    /// A form of the term that is likeliest to be its value under this reading.
    pub(super) fn reading(&mut self, term: TermId, sign: Sign) -> Option<Polynomial> {
        let bits = self.width(term)?;
        match self.terms.number(term) {
            Some(number) => Some(sign.read(number, bits).into()),
            None if self.terms.defined_at(term) == ProgramPoint::OUTSIDE
                && bits < 64
                && self.terms.ty(term).is_integer() =>
            {
                Some(self.symbol(SymbolKind::Fixed(term, sign)).into())
            }
            None => self.form(term),
        }
    }

    /// The value of the term under this reading, by the assumption that its form does not wrap.
    pub fn exactly(
        &mut self,
        term: TermId,
        sign: Sign,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let value = self.reading(term, sign)?;
        assumed.assume_within(&value, Interval::of_type(self.width(term)?, sign));
        Some(value)
    }
}

pub fn combine(opcode: Opcode, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    match opcode {
        Opcode::Add => Some(a + b),
        Opcode::Sub => Some(a - b),
        _ => a.times(b),
    }
}

fn is_sum(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::Add || instruction.is_disjoint()
}

fn extension(instruction: Instruction<'_>) -> Option<Sign> {
    match instruction.opcode() {
        Opcode::ZExt => Some(Sign::Unsigned),
        Opcode::SExt => Some(Sign::Signed),
        _ => None,
    }
}
