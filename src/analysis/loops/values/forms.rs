//! Writes terms as polynomials that equal them modulo their width.

use super::assumptions::Assumptions;
use super::symbols::{Algebra, SymbolKind};
use super::terms::{Term, TermId};
use crate::analysis::symbolic::{Definition, Expressions, Interval, Part, Polynomial, Symbol};
use crate::llvm::{Opcode, Sign};

/// How many fixed symbols of one polynomial are taken apart.
const MAX_UNFOLDED: usize = 48;

impl<'ir> Algebra<'_, 'ir> {
    /// Nothing unless it is an integer or an address.
    pub fn form(&mut self, term: TermId) -> Option<Polynomial> {
        if let Some(known) = self.forms.get(&term) {
            return Some(known.clone());
        }
        let (bits, is_fixed) = (self.width(term)?, self.terms.is_fixed(term));
        let form = match (self.terms.number(term), self.terms[term].clone()) {
            (Some(number), _) => Some(Sign::Signed.read(number, bits).into()),
            (_, Term::Offset(base, bytes)) => Some(self.form(base)?.plus(bytes.into())),
            _ if self.usual.contains_key(&term) => self.usual_form(term),
            (_, Term::Opaque(_)) => None,
            _ if is_fixed => self.fixed_form(term, bits),
            _ => self.varying_form(term),
        };
        let form = form.unwrap_or_else(|| match is_fixed {
            true => self.symbol(SymbolKind::Fixed(term, self.usual_sign(term))).into(),
            false => self.symbol(SymbolKind::Variable(term)).into(),
        });
        self.forms.insert(term, form.clone());
        Some(form)
    }

    pub(super) fn definition(&mut self, term: TermId) -> Option<Definition<TermId>> {
        Definition::of(&mut self.terms, term)
    }

    /// A guard can use a fixed term as it is, so only a constant and an extension are taken off.
    fn fixed_form(&mut self, term: TermId, bits: u32) -> Option<Polynomial> {
        use Definition::{Arithmetic, Extension, Or};
        let (base, added) = match self.definition(term)? {
            Arithmetic(Opcode::Add, a, b) | Or { operands: [a, b], is_sum: true }
                if bits == 64 && self.terms.number(b).is_some() =>
            {
                (a, self.form(b)?)
            }
            _ => (term, 0.into()),
        };
        let base = match self.definition(base) {
            Some(Extension(narrow, bits, sign)) if self.width(narrow) == Some(bits) => {
                self.low_bits(narrow, bits, sign)?
            }
            _ if base == term => return None,
            _ => self.symbol(SymbolKind::Fixed(base, Sign::Signed)).into(),
        };
        Some(&base + &added)
    }

    fn varying_form(&mut self, term: TermId) -> Option<Polynomial> {
        match self.definition(term).filter(|definition| !self.is_hash(definition))? {
            Definition::ShiftLeft(value, places) if self.terms.is_fixed(places) => {
                self.form(value)?.times(&self.symbol(SymbolKind::Power(places)).into())
            }
            // Under `nneg` both readings are right.
            Definition::Extension(narrow, bits, _)
                if self.terms.flags(term).signed && self.seems_signed(narrow) =>
            {
                self.low_bits(narrow, bits, Sign::Signed)
            }
            definition => self.in_operands(&definition),
        }
    }

    fn in_operands(&mut self, definition: &Definition<TermId>) -> Option<Polynomial> {
        definition.polynomial(|part| match part {
            Part::Congruent(operand) => self.form(operand),
            Part::Exact(operand, bits, sign) => self.low_bits(operand, bits, sign),
        })
    }

    /// The constant or the symbol for just what so many bits of a term stand for.
    pub(super) fn low_bits(&mut self, term: TermId, bits: u32, sign: Sign) -> Option<Polynomial> {
        let is_whole = self.width(term)? == bits;
        Some(match (self.terms.number(term), self.terms.is_fixed(term)) {
            (Some(number), _) if is_whole => sign.read(number, bits).into(),
            (_, true) => is_whole.then(|| self.symbol(SymbolKind::Fixed(term, sign)))?.into(),
            (_, false) => self.symbol(SymbolKind::Extended(term, bits, sign)).into(),
        })
    }

    /// Whether flags may give so many bits of a term an extent that needs no assumption.
    pub(super) fn may_be_promised(&mut self, term: TermId, bits: u32, sign: Sign) -> bool {
        let flags = self.terms.flags(term);
        self.width(term) == Some(bits)
            && (matches!(self.terms[term], Term::Join(..))
                || self.definition(term).is_some_and(|definition| definition.is_exact(flags, sign)))
    }

    /// The value of a term in those of its operands, if it would be poison had it wrapped.
    pub(super) fn promised(&mut self, term: TermId, sign: Sign) -> Option<Polynomial> {
        let definition = self.definition(term)?;
        definition.is_exact(self.terms.flags(term), sign).then_some(())?;
        definition.polynomial(|part| match part {
            Part::Congruent(operand) => self.low_bits(operand, self.width(operand)?, sign),
            Part::Exact(operand, bits, by) => self.low_bits(operand, bits, by),
        })
    }

    /// Takes the fixed symbols of an address apart, so that what two addresses share can cancel.
    pub fn unfold(&mut self, mut address: Polynomial, bits: u32) -> Polynomial {
        for _ in 0..MAX_UNFOLDED {
            let unfold = |symbol| address.substitute(symbol, &self.parts_of(symbol, bits)?);
            let Some(unfolded) = address.symbols().find_map(unfold) else { break };
            address = unfolded;
        }
        address.wrapped(bits)
    }

    /// What equals a fixed symbol modulo so many bits.
    fn parts_of(&mut self, symbol: Symbol, bits: u32) -> Option<Polynomial> {
        let SymbolKind::Fixed(term, sign) = *self.kind(symbol) else { return None };
        if self.width(term)? < bits {
            return self.promised(term, sign);
        }
        let definition = self.definition(term)?;
        self.in_operands(&definition)
    }

    /// A form of the term that is likeliest to be its value under this reading.
    pub(super) fn reading(&mut self, term: TermId, sign: Sign) -> Option<Polynomial> {
        let bits = self.width(term)?;
        let is_narrow = bits < 64 && self.terms.ty(term).is_integer();
        match self.terms.number(term).is_some() || self.terms.is_fixed(term) && is_narrow {
            true => self.low_bits(term, bits, sign),
            false => self.form(term),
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
