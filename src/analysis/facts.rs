//! What taking an edge shows about the values that its branch tests.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Copies, implied_operands};
use crate::llvm::{Block, Instruction, Intrinsic, Opcode, Relation, Value};

/// How many terms of one condition are looked at, and how many casts behind each.
const MAX_TERMS: usize = 64;
const MAX_CASTS: usize = 4;

/// Something that holds for an integer or a pointer.
#[derive(Clone, Debug)]
pub struct Fact<'ir> {
    /// The instruction or argument that it is about.
    pub value: Value<'ir>,
    /// The casts that `value` goes through, in order, before it is tested.
    pub casts: SmallVec<[Instruction<'ir>; 2]>,
    /// The test that it passes.
    pub test: Test<'ir>,
}

/// A test of one value.
#[derive(Clone, Debug)]
pub enum Test<'ir> {
    /// It stands in this relation to another value.
    Compare(Relation, Value<'ir>),
    /// It is one of these constants.
    OneOf(Rc<[Value<'ir>]>),
    /// It is none of these constants.
    NoneOf(Rc<[Value<'ir>]>),
}

/// The facts that hold on the way to one successor.
pub type EdgeFacts<'ir> = (Block<'ir>, Vec<Fact<'ir>>);

/// The facts on the edges that leave `block`, with each successor listed at most once.
pub fn edge_facts<'ir>(block: Block<'ir>, copies: &Copies<'ir>) -> Vec<EdgeFacts<'ir>> {
    let terminator = block.terminator();
    let Some(condition) = terminator.condition() else { return Vec::new() };
    let targets: SmallVec<[_; 2]> = block.successors().collect();
    if targets.iter().all(|&to| to == targets[0]) {
        return Vec::new();
    }
    if terminator.opcode() != Opcode::Switch {
        let on_edge = |(to, holds)| (to, facts_of_condition(condition, holds, copies));
        return targets.into_iter().zip([true, false]).map(on_edge).collect();
    }

    let (mut groups, mut indices) = (Vec::new(), FxHashMap::default());
    for (case, &to) in terminator.cases().into_iter().zip(&targets[1..]) {
        if to != targets[0] {
            let index = *indices.entry(to).or_insert(groups.len());
            groups.resize(groups.len().max(index + 1), (to, Vec::new()));
            groups[index].1.push(case);
        }
    }
    let elsewhere = Test::NoneOf(groups.iter().flat_map(|(_, cases)| cases).copied().collect());
    let tests = groups.into_iter().map(|(to, cases)| (to, Test::OneOf(cases.into())));
    let on_edge = |(to, test)| (to, facts_of_test(condition, test, copies).collect());
    [(targets[0], elsewhere)].into_iter().chain(tests).map(on_edge).collect()
}

fn facts_of_condition<'ir>(root: Value<'ir>, holds: bool, copies: &Copies<'ir>) -> Vec<Fact<'ir>> {
    let mut facts = Vec::new();
    let mut terms: SmallVec<[_; 4]> = smallvec![(root, holds)];
    let mut next = 0;
    while let Some(&(term, holds)) = terms.get(next) {
        next += 1;
        let truth = Test::Compare(Relation::Equal, term.ty().integer(holds));
        facts.extend(facts_of_test(term, truth, copies));
        let Some(source) = copies.original(term).as_instruction() else { continue };
        if let Some(relation) = source.relation() {
            let relation = if holds { relation } else { relation.negated() };
            let (a, b) = (source.operand(0), source.operand(1));
            facts.extend(facts_of_test(a, Test::Compare(relation, b), copies));
            facts.extend(facts_of_test(b, Test::Compare(relation.swapped(), a), copies));
        }
        for (part, holds) in parts(source, holds, copies) {
            let is_known =
                |&(it, _): &(Value<'ir>, _)| copies.original(it) == copies.original(part);
            if terms.len() < MAX_TERMS && !terms.iter().any(is_known) {
                terms.push((part, holds));
            }
        }
    }
    facts
}

/// The conditions whose truth follows from that of `whole`.
fn parts<'ir>(
    whole: Instruction<'ir>,
    holds: bool,
    copies: &Copies<'ir>,
) -> SmallVec<[(Value<'ir>, bool); 2]> {
    let is_set = match whole.relation() {
        Some(Relation::NotEqual) => holds,
        Some(Relation::Equal) => !holds,
        _ => {
            let implied = implied_operands(whole, holds).into_iter();
            return implied.map(|(index, holds)| (whole.operand(index), holds)).collect();
        }
    };
    let widened = (whole.operand(1).as_wide_integer() == Some(0)).then(|| whole.operand(0));
    let condition = widened.and_then(|widened| widened_condition(widened, copies));
    condition.map(|condition| (condition, is_set)).into_iter().collect()
}

/// C holds a condition in an `int`, and may pass that through `__builtin_expect`.
fn widened_condition<'ir>(mut value: Value<'ir>, copies: &Copies<'ir>) -> Option<Value<'ir>> {
    for _ in 0..=MAX_CASTS {
        if value.ty().integer_width() == Some(1) {
            return Some(value);
        }
        let source = copies.original(value).as_instruction()?;
        let keeps_value = matches!(source.opcode(), Opcode::ZExt | Opcode::SExt)
            || source.intrinsic() == Some(Intrinsic::Expect);
        value = keeps_value.then(|| source.operand(0))?;
    }
    None
}

/// The fact about `tested`, and those about the values that it is cast from.
fn facts_of_test<'ir>(
    tested: Value<'ir>,
    test: Test<'ir>,
    copies: &Copies<'ir>,
) -> impl Iterator<Item = Fact<'ir>> {
    let behind = |fact: &Fact<'ir>| {
        use Opcode::{PtrToInt, SExt, Trunc, ZExt};
        let cast = copies.original(fact.value).as_instruction()?;
        let goes_on = matches!(cast.opcode(), PtrToInt | SExt | Trunc | ZExt);
        (goes_on && fact.casts.len() < MAX_CASTS).then(|| Fact {
            value: cast.operand(0),
            casts: [cast].into_iter().chain(fact.casts.iter().copied()).collect(),
            test: fact.test.clone(),
        })
    };
    let first = Fact { value: tested, casts: SmallVec::new(), test };
    std::iter::successors(Some(first), behind).take_while(|fact| fact.value.is_local())
}
