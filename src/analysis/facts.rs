//! What taking an edge shows about the values that its branch tests.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::conditions::Condition;
use super::copies::Copies;
use super::symbolic::{Expressions, Operands};
use crate::llvm::{Block, Instruction, Opcode, Relation, Value};

/// How many casts behind a tested value are looked at.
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
        let on_edge = |(to, is_true)| {
            (to, facts_of_condition(Condition { value: condition, is_true }, copies))
        };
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

/// The IR, with each copy standing for its original.
impl<'ir> Expressions<'ir> for &Copies<'ir> {
    type Node = Value<'ir>;

    fn operands(&mut self, value: Value<'ir>) -> Option<(Instruction<'ir>, Operands<Value<'ir>>)> {
        let source =
            self.original(value).as_instruction().filter(|other| other.as_phi().is_none())?;
        Some((source, source.operands().collect()))
    }

    fn number(&self, value: Value<'ir>) -> Option<u64> {
        value.as_integer()
    }
}

fn facts_of_condition<'ir>(
    whole: Condition<Value<'ir>>,
    mut copies: &Copies<'ir>,
) -> Vec<Fact<'ir>> {
    let mut facts = Vec::new();
    for (part, _) in whole.and_parts(&mut copies) {
        let truth = Test::Compare(Relation::Equal, part.value.ty().integer(part.is_true));
        facts.extend(facts_of_test(part.value, truth, copies));
        if let Some((a, relation, b)) = part.as_compare(&mut copies) {
            facts.extend(facts_of_test(a, Test::Compare(relation, b), copies));
            facts.extend(facts_of_test(b, Test::Compare(relation.swapped(), a), copies));
        }
    }
    facts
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
