//! Guesses what a programmer has meant, to choose among bounds that are all true.
//!
//! A wrong guess makes a test that fails more often than it has to, and never a wrong bound.

use super::assumptions::{Assumptions, Fact, Statement};
use super::symbols::{Algebra, SymbolKind};
use super::terms::{Carrier, Term, TermId};
use crate::analysis::loops::nest::ProgramPoint;
use crate::analysis::symbolic::{Definition, Expressions, Interval, Polynomial, Side, Symbol};
use crate::graph::Loop;
use crate::llvm::{Block, Opcode, Sign};

/// A larger factor is that of a hash, which is meant to wrap.
const MAX_FACTOR: u128 = 1 << 24;
/// Data of up to so many bits often wrap on purpose, and so does any byte.
const NARROW_BITS: u32 = 16;
/// What counts as a small number, of elements or of bytes.
const MAX_SLACK: i128 = 32;
/// What lies deeper behind other symbols is taken to be loose.
const MAX_DEPTH: u32 = 24;

impl<'ir> Algebra<'_, 'ir> {
    /// The reading that is likelier to be meant.
    pub(super) fn usual_sign(&self, term: TermId) -> Sign {
        let is_signed =
            self.width(term) == Some(64) || self.terms.ty(term).integer_width() >= Some(32);
        if is_signed { Sign::Signed } else { Sign::Unsigned }
    }

    /// Whether flags are likely to show that it does not wrap with a sign.
    pub(super) fn seems_signed(&self, term: TermId) -> bool {
        self.terms.flags(term).signed || matches!(self.terms[term], Term::Join(..))
    }

    pub(super) fn is_hash(&self, definition: &Definition<TermId>) -> bool {
        let factor = match *definition {
            Definition::Scaled(_, factor) => Some(factor),
            Definition::Arithmetic(Opcode::Mul, _, factor) => {
                let number = self.terms.number(factor).zip(self.width(factor));
                number.map(|(number, bits)| Sign::Signed.read(number, bits))
            }
            _ => None,
        };
        factor.is_some_and(|factor| factor.unsigned_abs() > MAX_FACTOR)
    }

    /// Whether a value that may not fit in so many bits is likely to.
    pub(super) fn seems_to_fit(&mut self, value: &Polynomial, bits: u32) -> bool {
        bits > NARROW_BITS || bits != 8 && self.is_steady(value)
    }

    /// The side on which a difference shrinks as the trips go on, and so may reach zero.
    pub(super) fn side_towards_zero(
        &mut self,
        difference: &Polynomial,
        at: Block<'ir>,
    ) -> Option<Side> {
        if self.nest.is_run() {
            // A counter that has no limit but a small number, as in `i != 0`, is past that.
            let [least, most] = self.bounds_on_trip(difference)?;
            let rises = |value: &Polynomial| value.plus(MAX_SLACK).parts().all(|part| part.1 > 0);
            let (step, _) =
                (&least + &most).split(self.symbol(SymbolKind::Trip(self.nest.root)))?;
            let is_below = step.parts().all(|part| part.1 > 0) && !rises(&least);
            return Some(if is_below { Side::Most } else { Side::Least });
        }
        let trips = self.nest.loops_around(at).into_iter().rev();
        let trips = Vec::from_iter(trips.map(|id| self.symbol(SymbolKind::Trip(id))));
        let mut factors = trips.into_iter().filter_map(|symbol| Some(difference.split(symbol)?.0));
        let factor = factors.find(|factor| *factor != 0.into())?;
        let rises = factor.parts().all(|(_, coefficient)| coefficient > 0);
        Some(if rises { Side::Most } else { Side::Least })
    }

    /// Both bounds of a value in a run, in fixed symbols and the trip.
    fn bounds_on_trip(&mut self, value: &Polynomial) -> Option<[Polynomial; 2]> {
        let trip = self.symbol(SymbolKind::Trip(self.nest.root));
        self.both(value, (ProgramPoint::OUTSIDE, &[trip]), None, &mut Assumptions::default())
    }

    /// Whether a term takes a fixed step on each trip of a run.
    pub fn is_affine(&mut self, term: TermId) -> bool {
        self.form(term)
            .and_then(|form| self.bounds_on_trip(&form))
            .is_some_and(|[least, most]| least == most)
    }

    /// Whether the data move a value only a little on each trip, as they do a cursor. A run that
    /// expects the worst of it is then short, but the next one starts from where it really is.
    pub fn has_little_slack(&mut self, value: &Polynomial) -> bool {
        let trip = self.symbol(SymbolKind::Trip(self.nest.root));
        let slack =
            self.bounds_on_trip(value).and_then(|[least, most]| (&most - &least).split(trip));
        let is_small = |part: &Polynomial| part.as_constant().is_some_and(|it| it <= MAX_SLACK);
        slack.is_some_and(|(on_each_trip, at_first)| is_small(&on_each_trip) && is_small(&at_first))
    }

    /// A step that is mostly subtracted is not likely to be positive.
    pub(super) fn seems_positive(&self, step: &Polynomial) -> bool {
        self.interval(step).high > 0 && step.parts().any(|(_, coefficient)| coefficient > 0)
    }

    /// Whether a loop is likely to end just where a fact, which each full trip shows, stops to hold.
    pub(super) fn is_likely_exit(&mut self, fact: &Fact<'ir>, id: Loop) -> bool {
        !fact.is_from_check
            && match &fact.statement {
                Statement::NotNegative(margin) => {
                    self.is_closing_gap(margin, id) || self.is_tight(margin, Side::Most)
                }
                Statement::NotZero(..) => true,
            }
    }

    /// Whether it is the distance between cursors that the data move in turns, at about one pace.
    fn is_closing_gap(&mut self, distance: &Polynomial, id: Loop) -> bool {
        let (trip, mut assumed) = (self.symbol(SymbolKind::Trip(id)), Assumptions::default());
        let distance = self.expand(distance.clone(), self.nest.header(id), &mut assumed);
        let is_cursor = |&symbol: &Symbol| {
            self.join_block(symbol).is_some_and(|block| self.nest.contains(id, block))
        };
        let bounds = (distance.symbols().filter(is_cursor).count() > 1)
            .then(|| self.both(&distance, (self.nest.start(id), &[trip]), None, &mut assumed));
        bounds.flatten().is_some_and(|bounds| {
            let [least, most] = bounds.map(|bound| bound.coefficient(trip));
            // With `!=`, the distance may have either sign.
            most < 0 && least >= 2 * most || least > 0 && least == most
        })
    }

    /// The exit that a loop takes as two cursors meet, if that gives the limit of its trips.
    pub fn meeting_exit(&mut self, id: Loop) -> Option<Block<'ir>> {
        let trip = self.symbol(SymbolKind::Trip(id));
        self.extent(trip);
        let (block, fact) = self.exits.get(&id)?.clone();
        let (Statement::NotNegative(distance) | Statement::NotZero(distance, _)) = &fact.statement;
        (!fact.is_from_check && self.is_closing_gap(distance, id)).then_some(block)
    }

    /// How often a loop takes its back edge, if no data decide that.
    pub fn counted_last_trip(&mut self, id: Loop) -> Option<Polynomial> {
        let trip = self.symbol(SymbolKind::Trip(id));
        let last = self.extent(trip).side(Side::Most)?.value.clone();
        let is_likely = self.nest.is_run() || self.is_likely_exit(&self.exits[&id].1.clone(), id);
        (is_likely && self.is_tight(&last, Side::Most)).then_some(last)
    }

    /// Whether a value is likely to come near to its bound on one side. Where the data decide it,
    /// that bound is only what its type allows.
    pub fn is_tight(&mut self, value: &Polynomial, side: Side) -> bool {
        value.parts().all(|(monomial, coefficient)| {
            let side = if coefficient > 0 { side } else { side.opposite() };
            monomial.into_iter().all(|symbol| self.is_tight_symbol(symbol, side))
        })
    }

    /// Whether it is tight on both sides.
    pub fn is_steady(&mut self, value: &Polynomial) -> bool {
        Side::BOTH.into_iter().all(|side| self.is_tight(value, side))
    }

    fn is_tight_symbol(&mut self, symbol: Symbol, side: Side) -> bool {
        if let SymbolKind::Trip(id) = *self.kind(symbol) {
            return side == Side::Least || self.counted_last_trip(id).is_some();
        }
        if self.defined_at(symbol) == ProgramPoint::OUTSIDE {
            return true;
        }
        if let Some(&known) = self.tightness.get(&(symbol, side)) {
            return known;
        }
        if self.open_guesses >= MAX_DEPTH {
            return false;
        }
        let extent = self.extent(symbol);
        // A counter is as tight as its steps.
        self.tightness.insert((symbol, side), true);
        self.open_guesses += 1;
        let is_tight = extent.side(side).is_some_and(|limit| {
            self.is_tight(&limit.value, side)
                && match self.kind(symbol).clone() {
                    SymbolKind::Extended(..) => extent.exact().is_some(),
                    SymbolKind::Quotient(dividend, _) => self.is_tight(&dividend, side),
                    SymbolKind::Variable(term) => self.is_tight_term(term, side),
                    _ => true,
                }
        });
        self.open_guesses -= 1;
        self.tightness.insert((symbol, side), is_tight);
        is_tight
    }

    fn is_tight_term(&mut self, term: TermId, side: Side) -> bool {
        use Definition::*;
        if let Term::Join(block, carrier) = self.terms[term] {
            return self.is_tight_join(block, carrier, side);
        }
        let tight = |this: &mut Self, operand, side| {
            this.form(operand).is_some_and(|form| this.is_tight(&form, side))
        };
        let steady = |this: &mut Self, operand| {
            Side::BOTH.into_iter().all(|side| tight(this, operand, side))
        };
        match self.definition(term) {
            Some(Select([test, a, b])) => {
                !self.depends_on_data(test) && tight(self, a, side) && tight(self, b, side)
            }
            // A clamp is there because the value does get that far.
            Some(Extreme(own, a, b, _)) if own != side => steady(self, a) || steady(self, b),
            Some(Extreme(_, a, b, _) | Monus(a, b)) => steady(self, a) && steady(self, b),
            Some(And(a, b)) => {
                let mask = if self.terms.is_fixed(a) { a } else { b };
                self.form(mask).is_some_and(|mask| self.interval(&mask).high >= 0)
                    && steady(self, mask)
            }
            Some(Quotient { dividend: a, .. } | Remainder(_, a, Sign::Unsigned)) => steady(self, a),
            _ => false,
        }
    }

    fn is_tight_join(&mut self, block: Block<'ir>, carrier: Carrier<'ir>, side: Side) -> bool {
        let (nest, dominance) = (self.nest, self.nest.dominance);
        // Cursors that meet do so within the range that they share.
        if nest.headed_by(block).is_some_and(|id| self.meeting_exit(id).is_some()) {
            return true;
        }
        let sources = dominance.edges_into(block).map(|edge| edge.from);
        let sources = Vec::from_iter(sources.filter(|&from| dominance.is_reachable(from)));
        let decider =
            dominance.immediate_dominator(block).and_then(|above| above.terminator().condition());
        let is_foreseen = nest.headed_by(block).is_some()
            || decider
                .map(|test| self.terms.of(test))
                .is_some_and(|test| !self.depends_on_data(test));
        is_foreseen
            && sources.len() <= 2
            && sources.into_iter().all(|from| {
                let input = self.terms.input(nest, carrier, from);
                self.form(input).is_some_and(|input| self.is_tight(&input, side))
            })
    }

    fn depends_on_data(&self, term: TermId) -> bool {
        self.terms.leaves(term).into_iter().any(|leaf| matches!(self.terms[leaf], Term::Opaque(_)))
    }

    /// Whether something that a loop loads or calls, or chooses by a branch, goes into a term.
    pub fn varies_with_data(&self, term: TermId, id: Loop) -> bool {
        let leaves = self.terms.leaves(term).into_iter();
        leaves.filter(|&leaf| self.terms.defined_at(leaf) > self.nest.start(id)).any(|leaf| {
            match self.terms[leaf] {
                Term::Join(block, _) => self.nest.headed_by(block).is_none(),
                ref other => matches!(other, Term::Opaque(_) | Term::Initial(_)),
            }
        })
    }

    /// What a fixed polynomial comes to if every term in it is one number.
    pub fn guess(&self, value: &Polynomial, number: i128) -> i128 {
        let of_symbol = |symbol| match self.kind(symbol) {
            SymbolKind::Positive(value) => self.guess(value, number).max(0),
            SymbolKind::Quotient(a, b) => {
                self.guess(a, number).max(0) / self.guess(b, number).max(1)
            }
            _ => number,
        };
        value.interval(|symbol| Interval::point(of_symbol(symbol))).low
    }
}
