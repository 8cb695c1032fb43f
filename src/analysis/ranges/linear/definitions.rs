//! What an integer's own definition says about it.

use rustc_hash::FxHashSet;

use super::{Context, LinearProver, MAX_DEPTH};
use crate::analysis::{Interval, Polynomial, Symbol};
use crate::llvm::{Instruction, Intrinsic, Opcode, Sign, Value};

/// How many operations behind a value that is not poison are marked so too.
const MAX_DEFINED: usize = 12;

/// Marks a value, and those whose poison would have spread to it.
pub fn mark_defined<'ir>(value: Value<'ir>, defined: &mut FxHashSet<Value<'ir>>) {
    use Opcode::*;
    let mut pending = vec![value];
    for _ in 0..MAX_DEFINED {
        let Some(value) = pending.pop() else { return };
        let spreads = |instruction: &Instruction<'ir>| {
            matches!(
                instruction.opcode(),
                Add | Sub
                    | Mul
                    | Shl
                    | LShr
                    | AShr
                    | UDiv
                    | SDiv
                    | And
                    | Or
                    | ZExt
                    | SExt
                    | Trunc
                    | ICmp
            )
        };
        let source = value.as_instruction().filter(|_| defined.insert(value)).filter(spreads);
        pending
            .extend(source.into_iter().flat_map(Instruction::operands).filter(|it| it.is_local()));
    }
}

/// The bounds that need no search.
fn plain_interval(value: Value<'_>, bits: u32, sign: Sign) -> Interval {
    let all = Interval::of_type(bits, sign);
    let source = value.as_instruction();
    let number = || source?.operands().nth(1)?.as_integer();
    let most = match source.map(Instruction::opcode) {
        Some(Opcode::LShr) => {
            number().filter(|&by| by < bits.into()).map(|by| ((1 << bits) - 1) >> by)
        }
        Some(Opcode::And) => number().map(i128::from),
        _ => None,
    };
    let mut declared = Vec::from_iter(value.declared_ranges());
    declared.retain(|_| value.is_never_poison());
    let declared =
        declared.into_iter().map(|(low, high)| Interval { low: low as i128, high: high as i128 });
    let mut known = most.map(|high| Interval { low: 0, high }).into_iter().chain(declared);
    known.find(|interval| interval.low <= interval.high && all.contains(*interval)).unwrap_or(all)
}

impl<'ir> LinearProver<'_, 'ir> {
    pub(super) fn variable(&mut self, value: Value<'ir>, sign: Sign) -> Option<Polynomial> {
        let bits = value.ty().integer_width().filter(|&bits| bits <= 64)?;
        if !value.is_local() {
            return Some(sign.read(value.as_integer()?, bits).into());
        }
        let add = || {
            let interval = plain_interval(value, bits, sign);
            match sign == Sign::Signed && interval.low >= 0 {
                true => (Sign::Unsigned, interval),
                false => (sign, interval),
            }
        };
        if let Some(&known) = self.symbols.get(&(value, sign)) {
            return Some(known.into());
        }
        // Where the readings agree, they share a symbol.
        let (shared, interval) = add();
        let symbol = *self
            .symbols
            .entry((value, shared))
            .or_insert_with(|| self.variables.push((value, shared, interval)));
        self.symbols.insert((value, sign), symbol);
        Some(symbol.into())
    }

    /// A value under one reading, in terms of its operands as far as they give it without a wrap.
    pub(super) fn exact(
        &mut self,
        value: Value<'ir>,
        sign: Sign,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let own = self.variable(value, sign)?;
        let Some(source) =
            value.as_instruction().filter(|_| self.depth < MAX_DEPTH && self.steps > 0)
        else {
            return Some(own);
        };
        (self.depth, self.steps) = (self.depth + 1, self.steps - 1);
        let range = Interval::of_type(value.ty().integer_width()?, sign);
        let is_defined = context.defined.contains(&value);
        let ideal = self.unwrapped(source, sign, is_defined, context);
        let exact =
            ideal.filter(|(ideal, is_promised)| *is_promised || self.fits(ideal, range, context));
        self.depth -= 1;
        Some(exact.map_or(own, |(value, _)| value))
    }

    /// What an instruction gives modulo its width, and whether that is known to be what it gives.
    fn unwrapped(
        &mut self,
        source: Instruction<'ir>,
        sign: Sign,
        is_defined: bool,
        context: &Context<'ir>,
    ) -> Option<(Polynomial, bool)> {
        let is_promised = is_defined && source.no_wrap().holds(sign);
        let operands = || [source.operand(0), source.operand(1)];
        match source.opcode() {
            Opcode::ZExt => Some((self.exact(source.operand(0), Sign::Unsigned, context)?, true)),
            Opcode::SExt => {
                Some((self.exact(source.operand(0), Sign::Signed, context)?, sign == Sign::Signed))
            }
            Opcode::Trunc => Some((self.exact(source.operand(0), sign, context)?, is_promised)),
            Opcode::Or if is_defined && source.is_disjoint() => {
                Some((self.ideal(Opcode::Add, operands(), sign, context)?, true))
            }
            // Without a promise, adding a large number is meant to take away a small one.
            Opcode::Add if !is_promised && !source.operand(1).is_local() => {
                let added = self.variable(source.operand(1), Sign::Signed)?;
                Some((&self.exact(source.operand(0), sign, context)? + &added, false))
            }
            opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) => {
                Some((self.ideal(opcode, operands(), sign, context)?, is_promised))
            }
            Opcode::ExtractValue if source.extracted_field() == Some(0) => {
                let call = source.operand(0).as_instruction()?;
                let Intrinsic::WithOverflow(opcode, _) = call.intrinsic()? else { return None };
                Some((
                    self.ideal(opcode, [call.operand(0), call.operand(1)], sign, context)?,
                    false,
                ))
            }
            _ => None,
        }
    }

    /// The result of an operation on true integers, if that is linear.
    pub(super) fn ideal(
        &mut self,
        opcode: Opcode,
        [a, b]: [Value<'ir>; 2],
        sign: Sign,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        match opcode {
            Opcode::Add => Some(&self.exact(a, sign, context)? + &self.exact(b, sign, context)?),
            Opcode::Sub => Some(&self.exact(a, sign, context)? - &self.exact(b, sign, context)?),
            Opcode::Mul if !b.is_local() => {
                self.variable(b, sign)?.times(&self.exact(a, sign, context)?)
            }
            Opcode::Shl => Polynomial::from(power(b)?).times(&self.exact(a, sign, context)?),
            _ => None,
        }
        .filter(Polynomial::is_small)
    }

    /// Facts that bound a variable from below, or else from above.
    pub(super) fn bounds_by_definition(
        &mut self,
        symbol: Symbol,
        from_below: bool,
        context: &Context<'ir>,
    ) -> Vec<Polynomial> {
        let (value, sign, _) = self.variables[symbol];
        let own = Polynomial::from(symbol);
        let fact = |limit: &Polynomial| if from_below { &own - limit } else { limit - &own };
        let mut facts = Vec::new();
        if let Some(source) = value.as_instruction() {
            facts.extend(self.bounds_of_quotient(source, symbol, from_below, context));
            facts.extend(self.limits(source, sign, from_below, context).iter().map(fact));
        }
        // The reading without sign is never the less, and the two agree on small numbers.
        let other = if sign == Sign::Signed { Sign::Unsigned } else { Sign::Signed };
        let names = |symbol: &&Symbol| {
            context.not_negative.iter().any(|fact| fact.coefficient(**symbol) != 0)
        };
        if let Some(&twin) =
            self.symbols.get(&(value, other)).filter(names).filter(|&&it| it != symbol)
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
    fn bounds_of_quotient(
        &mut self,
        source: Instruction<'ir>,
        own: Symbol,
        from_below: bool,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let (opcode, (_, sign, range)) = (source.opcode(), self.variables[own]);
        let by = match opcode {
            Opcode::LShr | Opcode::UDiv => Sign::Unsigned,
            Opcode::AShr | Opcode::SDiv => Sign::Signed,
            _ => return None,
        };
        let divisor = match opcode {
            Opcode::LShr | Opcode::AShr => power(source.operand(1))?,
            _ => self.variable(source.operand(1), by)?.as_constant().filter(|&it| it > 0)?,
        };
        let dividend = self.exact(source.operand(0), by, context)?;
        let agrees = by == sign || by == Sign::Unsigned && (divisor > 1 || range.low >= 0);
        let rounds_down = opcode != Opcode::SDiv;
        (agrees && rounds_down || by == Sign::Signed && self.prove(&dividend, context))
            .then_some(())?;
        let remainder = &dividend - &Polynomial::from(own).times(&divisor.into())?;
        Some(if from_below { (-&remainder).plus(divisor - 1) } else { remainder })
    }

    /// What an operation that only shrinks or only grows a number does not pass.
    fn limits(
        &mut self,
        source: Instruction<'ir>,
        sign: Sign,
        from_below: bool,
        context: &Context<'ir>,
    ) -> Vec<Polynomial> {
        let mut operand =
            |index, gap: i128| Some(self.exact(source.operand(index), sign, context)?.plus(gap));
        let (is_unsigned, from_above) = (sign == Sign::Unsigned, !from_below);
        let limits = match (source.opcode(), source.intrinsic()) {
            (_, Some(Intrinsic::Min(by))) if by == sign && from_above => {
                [operand(0, 0), operand(1, 0)]
            }
            (_, Some(Intrinsic::Max(by))) if by == sign && from_below => {
                [operand(0, 0), operand(1, 0)]
            }
            (_, Some(Intrinsic::Saturating(Opcode::Sub, Sign::Unsigned)))
                if is_unsigned && from_above =>
            {
                [operand(0, 0), None]
            }
            (Opcode::Sub, _) | (_, Some(Intrinsic::Saturating(Opcode::Sub, Sign::Unsigned)))
                if is_unsigned && from_below =>
            {
                [operand(0, 0).zip(operand(1, 0)).map(|(a, b)| &a - &b), None]
            }
            (Opcode::Add | Opcode::Or, _) if is_unsigned && from_above => {
                [operand(0, 0).zip(operand(1, 0)).map(|(a, b)| &a + &b), None]
            }
            (Opcode::Or, _) if is_unsigned => [operand(0, 0), operand(1, 0)],
            (Opcode::And, _) if is_unsigned && from_above => [operand(0, 0), operand(1, 0)],
            (Opcode::URem, _) if is_unsigned && from_above => [operand(0, 0), operand(1, -1)],
            (Opcode::UDiv, _) if is_unsigned && from_above => [operand(0, 0), None],
            _ => [None, None],
        };
        limits.into_iter().flatten().collect()
    }
}

/// What a shift by a constant multiplies or divides by.
fn power(places: Value<'_>) -> Option<i128> {
    places
        .as_integer()
        .filter(|&it| Some(it) < places.ty().integer_width().map(u64::from))
        .map(|it| 1 << it)
}
