//! What an integer's own definition says about it.

use super::state::{Context, LinearProver, MAX_DEPTH, Variable};
use crate::analysis::symbolic::{
    Definition, Instructions, Interval, Part, Polynomial, Side, Symbol, promises,
};
use crate::llvm::{NoWrapFlags, Opcode, Sign, Value};

impl<'ir> LinearProver<'_, 'ir> {
    /// A value under one reading, in terms of its operands as far as they give it without a wrap.
    pub(super) fn exact(
        &mut self,
        value: Value<'ir>,
        sign: Sign,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let own = self.variable(value, sign)?;
        let is_defined = context.defined.contains(&value);
        let may_go_on = self.depth < MAX_DEPTH && self.steps > 0;
        let source = value.as_instruction().filter(|source| is_defined || !source.is_disjoint());
        let Some(source) = source.filter(|_| may_go_on) else { return Some(own) };
        (self.depth, self.steps) = (self.depth + 1, self.steps - 1);
        let range = Interval::of_type(value.ty().integer_width()?, sign);
        let exact = Definition::of(&mut Instructions, value).and_then(|definition| {
            let flags = if is_defined { promises(source) } else { NoWrapFlags::default() };
            let is_exact = definition.is_exact(flags, sign);
            let ideal = self.ideal(&definition, sign, is_exact, context)?;
            (is_exact || self.fits(&ideal, range, context)).then_some(ideal)
        });
        self.depth -= 1;
        exact.or(Some(own))
    }

    /// The result of an operation on true integers, if that is linear. Unless `is_exact`, it may be
    /// any that equals it modulo its width.
    pub(super) fn ideal(
        &mut self,
        definition: &Definition<Value<'ir>>,
        sign: Sign,
        is_exact: bool,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let may_subtract = match *definition {
            Definition::Arithmetic(Opcode::Mul, _, factor) if factor.is_local() => return None,
            // Without a promise, adding a large number is meant to take away a small one.
            Definition::Arithmetic(Opcode::Add, ..) => !is_exact,
            _ => false,
        };
        definition.polynomial(|part| match part {
            Part::Congruent(number) if may_subtract && !number.is_local() => {
                self.variable(number, Sign::Signed)
            }
            Part::Congruent(operand) => self.exact(operand, sign, context),
            Part::Exact(operand, bits, by) if operand.ty().integer_width() == Some(bits) => {
                self.exact(operand, by, context)
            }
            Part::Exact(..) => None,
        })
    }

    /// Facts that bound a variable from below, or else from above.
    pub(super) fn bounds_by_definition(
        &mut self,
        symbol: Symbol,
        from_below: bool,
        context: &Context<'ir>,
    ) -> Vec<Polynomial> {
        let Variable { value, sign, .. } = self.variables[symbol];
        let own = Polynomial::from(symbol);
        let side = if from_below { Side::Least } else { Side::Most };
        let fact = |limit: &Polynomial| (&own - limit).towards(side);
        let mut facts = Vec::new();
        if let Some(definition) = Definition::of(&mut Instructions, value) {
            facts.extend(self.bound_of_quotient(&definition, symbol, side, context));
            facts.extend(self.limits(&definition, sign, side, context).iter().flatten().map(fact));
        }
        // The reading without sign is never the less, and the two agree on small numbers.
        let other = if sign == Sign::Signed { Sign::Unsigned } else { Sign::Signed };
        let names = |symbol: &&Symbol| {
            context.not_negative.iter().any(|fact| fact.coefficient(**symbol) != 0)
        };
        if let Some(&twin) =
            self.symbols.get(&(value, other)).filter(names).filter(|&&known| known != symbol)
        {
            let twin = Polynomial::from(twin);
            let most =
                Interval::of_type(value.ty().integer_width().unwrap_or(1), Sign::Signed).high;
            let [signed, unsigned] =
                if sign == Sign::Signed { [&own, &twin] } else { [&twin, &own] };
            let is_small = |prover: &mut Self| {
                prover.prove(signed, context) || prover.prove(&(-unsigned).plus(most), context)
            };
            if from_below == (sign == Sign::Unsigned) || self.without(fact(&twin), is_small) {
                facts.push(fact(&twin));
            }
        }
        facts
    }

    /// `divisor * quotient` lies at most `divisor - 1` below the dividend.
    fn bound_of_quotient(
        &mut self,
        definition: &Definition<Value<'ir>>,
        own: Symbol,
        side: Side,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let Definition::Quotient { dividend, divisor, sign: by, rounds_down } = *definition else {
            return None;
        };
        let Variable { sign, interval, .. } = self.variables[own];
        let dividend = self.exact(dividend, by, context)?;
        let agrees = by == sign || by == Sign::Unsigned && (divisor > 1 || interval.low >= 0);
        (agrees && rounds_down || by == Sign::Signed && self.prove(&dividend, context))
            .then_some(())?;
        let remainder = &dividend - &Polynomial::from(own).scaled(divisor)?;
        Some(if side == Side::Least { (-&remainder).plus(divisor - 1) } else { remainder })
    }

    /// What an operation that only shrinks or only grows a number does not pass.
    fn limits(
        &mut self,
        definition: &Definition<Value<'ir>>,
        sign: Sign,
        side: Side,
        context: &Context<'ir>,
    ) -> [Option<Polynomial>; 2] {
        use Definition::*;
        use Side::{Least, Most};
        use Sign::Unsigned;
        let mut of = |operand| self.exact(operand, sign, context);
        match (definition, side) {
            (&Extreme(own, a, b, by), _) if by == sign && own != side => [of(a), of(b)],
            _ if sign != Unsigned => [None, None],
            (&(Arithmetic(Opcode::Sub, a, b) | Monus(a, b)), Least) => {
                [of(a).zip(of(b)).map(|(a, b)| &a - &b), None]
            }
            (&(Arithmetic(Opcode::Add, a, b) | Or { operands: [a, b], .. }), Most) => {
                [of(a).zip(of(b)).map(|(a, b)| &a + &b), None]
            }
            (&Or { operands: [a, b], .. }, Least) | (&And(a, b), Most) => [of(a), of(b)],
            (&Remainder(a, b, Unsigned), Most) => [of(a), of(b).map(|divisor| divisor.plus(-1))],
            (&(Monus(a, _) | Shrunk(a, Unsigned) | Extension(a, _, Unsigned)), Most) => {
                [of(a), None]
            }
            _ => [None, None],
        }
    }
}
