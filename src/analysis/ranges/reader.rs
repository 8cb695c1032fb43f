//! Turns a function into constraints.
//!
//! The e-SSA form is only planned here, so the IR need not be in it. Sigmas that the IR does have
//! are looked through, and come out with the same ranges as the planned ones.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Range;
use super::constraints::width_of;
use super::constraints::{Constraint, Constraints, Rule, Term};
use super::planned::PlannedForm;
use super::transfer::{Binary, Unary};
use crate::analysis::{Dominance, Fact, Test};
use crate::graph::ssa::{JoinId, Name, SplitId};
use crate::graph::{Lists, Node, Place};
use crate::llvm::{
    Function, Instruction, Intrinsic, NoWrapFlags, Opcode, Phi, Relation, Sign, Value,
};

/// The constraints of all functions read so far.
#[derive(Default)]
pub(super) struct Program<'ir> {
    pub constraints: Constraints,
    pub terms: FxHashMap<Value<'ir>, Term>,
    /// The merge of what each function returns, for those whose calls are all known.
    pub results: FxHashMap<Function<'ir>, Option<Term>>,
    /// Those in which some sigmas are not merged.
    pub over_budget: Vec<Function<'ir>>,
}

impl<'ir> Program<'ir> {
    fn add(&mut self, rule: Rule, limit: Range) -> Term {
        let original = match rule {
            Rule::Sigma(source, ..) | Rule::Outside(source, _) | Rule::Preimage(source, ..) => {
                self.constraints[source].original
            }
            _ => self.constraints.next_idx(),
        };
        self.constraints.push(Constraint { rule, limit, original })
    }

    fn define(&mut self, value: Value<'ir>, width: u32, rule: Rule) {
        let declared = value.declared_ranges().map(|(first, last)| {
            Range::from_arc(width, first, last.wrapping_sub(first) & Range::full(width).mask())
        });
        let term = self.add(rule, declared.fold(Range::full(width), Range::meet));
        self.terms.insert(value, term);
    }

    fn add_input(&mut self, merge: Term, input: Term) {
        if let Rule::Merge(inputs) = &mut self.constraints[merge].rule {
            inputs.push(input);
        }
    }

    /// Adds the terms of a function's arguments and result. If `is_closed`, they are what the calls
    /// and returns that are read later give them.
    pub fn declare(&mut self, function: Function<'ir>, is_closed: bool) {
        let rule = || if is_closed { Rule::Merge(Vec::new()) } else { Rule::Given };
        for argument in function.arguments() {
            width_of(argument).inspect(|&width| self.define(argument, width, rule()));
        }
        if is_closed {
            let ends = function.blocks().map(|block| block.terminator());
            let returned = ends
                .filter(|end| end.opcode() == Opcode::Ret)
                .find_map(|ret| ret.operands().next());
            let result =
                returned.and_then(width_of).map(|width| self.add(rule(), Range::full(width)));
            self.results.insert(function, result);
        }
    }

    pub fn read(&mut self, function: Function<'ir>, dominance: &Dominance<'ir>) {
        let form = PlannedForm::new(dominance);
        if form.splitting.is_over_budget() {
            self.over_budget.push(function);
        }
        let unset = Term::new(0);
        let (sigmas, joins) = (form.splits.len(), form.splitting.joins().len());
        let (sigmas, joins) = (index_vec![unset; sigmas], index_vec![unset; joins]);
        Reader { program: self, function, dominance, form: &form, sigmas, joins, phis: Vec::new() }
            .run();
    }
}

struct Reader<'a, 'ir> {
    program: &'a mut Program<'ir>,
    function: Function<'ir>,
    dominance: &'a Dominance<'ir>,
    form: &'a PlannedForm<'ir>,
    sigmas: IndexVec<SplitId, Term>,
    joins: IndexVec<JoinId, Term>,
    /// Those that still lack their inputs.
    phis: Vec<Phi<'ir>>,
}

impl<'ir> Reader<'_, 'ir> {
    fn run(mut self) {
        let (form, cfg) = (self.form, self.dominance.cfg());
        let joins = form.splitting.joins().iter_enumerated().map(|(id, join)| (join.block, id));
        let joins: Lists<Node, _> =
            Lists::grouped(cfg.graph().node_count(), Vec::from_iter(joins).into_iter());
        for (_, node) in form.splitting.tree().preorder() {
            if node.index() < cfg.graph().node_count() {
                joins[node].iter().for_each(|&join| self.add_join(join));
                cfg.block(node)
                    .instructions()
                    .for_each(|instruction| self.add_instruction(instruction, node));
            } else {
                self.add_sigmas(node);
            }
        }

        for (id, join) in form.splitting.joins().iter_enumerated() {
            for name in form.splitting.inputs(id) {
                self.program
                    .add_input(self.joins[id], self.named(form.values[join.variable], name));
            }
        }
        for phi in std::mem::take(&mut self.phis) {
            for operand in phi.operand_uses() {
                if self.dominance.is_reachable(phi.incoming_block(operand.index())) {
                    let input =
                        self.term(operand.value(), PlannedForm::place(self.dominance, operand));
                    self.program.add_input(self.program.terms[&phi.value()], input);
                }
            }
        }
    }

    fn named(&self, original: Value<'ir>, name: Name) -> Term {
        match name {
            Name::Original => self.program.terms[&original],
            Name::Sigma(id) => self.sigmas[id],
            Name::Join(id) => self.joins[id],
        }
    }

    /// The term that stands for an integer at a place where it is used or split.
    fn term(&mut self, value: Value<'ir>, place: Place) -> Term {
        let value = self.form.copies.original(value);
        if let Some(name) = self.form.name_at(value, place) {
            return self.named(value, name);
        }
        if let Some(&term) = self.program.terms.get(&value) {
            return term;
        }
        let width = width_of(value).expect("only integers have terms");
        let range = match value.as_wide_integer() {
            Some(number) => Range::constant(width, number),
            None if value.is_poison() => Range::empty(width),
            // Two uses of `undef` may differ, so they share no term.
            None => return self.program.add(Rule::Given, Range::full(width)),
        };
        let term = self.program.add(Rule::Given, range);
        self.program.terms.insert(value, term);
        term
    }

    fn add_join(&mut self, id: JoinId) {
        let join = self.form.splitting.joins()[id];
        let original = self.program.terms[&self.form.values[join.variable]];
        let limit = self.program.constraints[original].limit;
        self.joins[id] = self.program.add(Rule::Merge(Vec::new()), limit);
        self.program.constraints[self.joins[id]].original = original;
    }

    fn add_instruction(&mut self, instruction: Instruction<'ir>, node: Node) {
        self.pass_values_on(instruction, Place::In(node));
        let Some(width) = width_of(instruction.value()) else { return };
        let rule = self.rule(instruction, Place::In(node)).unwrap_or(Rule::Given);
        self.program.define(instruction.value(), width, rule);
    }

    fn pass_values_on(&mut self, instruction: Instruction<'ir>, place: Place) {
        if self.program.results.is_empty() {
            return;
        }
        if let Some(callee) =
            instruction.callee().filter(|function| self.program.results.contains_key(function))
        {
            for (argument, value) in callee.arguments().zip(instruction.operands()) {
                if let Some(&merge) = self.program.terms.get(&argument) {
                    let input = self.term(value, place);
                    self.program.add_input(merge, input);
                }
            }
        } else if instruction.opcode() == Opcode::Ret
            && let Some(&Some(merge)) = self.program.results.get(&self.function)
        {
            let input = self.term(instruction.operand(0), place);
            self.program.add_input(merge, input);
        }
    }

    fn rule(&mut self, instruction: Instruction<'ir>, place: Place) -> Option<Rule> {
        use Opcode::*;
        let (opcode, no_wrap) = (instruction.opcode(), instruction.no_wrap());
        let source = match opcode {
            Phi => {
                self.phis.extend(instruction.as_phi());
                return Some(Rule::Merge(Vec::new()));
            }
            Call | Invoke if instruction.intrinsic().is_none() => {
                return Some(Rule::Within((*self.program.results.get(&instruction.callee()?)?)?));
            }
            ExtractValue => instruction.operand(0).as_instruction()?,
            _ => instruction,
        };
        // A checked operation has read its operands where it stands.
        let place = if source == instruction {
            place
        } else {
            Place::In(self.dominance.cfg().node(source.block()))
        };
        let mut operand = |index| {
            let value = source.operand(index);
            width_of(value).map(|_| self.term(value, place))
        };
        let binary = match (opcode, source.intrinsic()) {
            (
                Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor,
                _,
            ) => Binary::Operator(opcode, no_wrap),
            (ICmp, _) => Binary::Compare(instruction.relation()?),
            (Trunc | ZExt | SExt, _) => {
                return Some(Rule::Unary(
                    Unary::Resize(sign_of(instruction), no_wrap),
                    operand(0)?,
                ));
            }
            (Select, _) => return Some(Rule::Select([operand(0)?, operand(1)?, operand(2)?])),
            (Freeze, _) if is_plainly_not_poison(instruction.operand(0)) => {
                return Some(Rule::Within(operand(0)?));
            }
            (ExtractValue, Some(check @ Intrinsic::WithOverflow(opcode, _))) => {
                match instruction.extracted_field() {
                    Some(0) => Binary::Operator(opcode, NoWrapFlags::default()),
                    _ => Binary::Intrinsic(check),
                }
            }
            (Call, Some(intrinsic)) => match intrinsic {
                Intrinsic::Min(_) | Intrinsic::Max(_) | Intrinsic::Saturating(..) => {
                    Binary::Intrinsic(intrinsic)
                }
                Intrinsic::Abs => return Some(Rule::Unary(Unary::Abs, operand(0)?)),
                Intrinsic::CountBits => return Some(Rule::Unary(Unary::CountBits, operand(0)?)),
                Intrinsic::Expect => return Some(Rule::Unary(Unary::IDENTITY, operand(0)?)),
                _ => return None,
            },
            _ => return None,
        };
        Some(Rule::Binary(binary, operand(0)?, operand(1)?))
    }

    /// Applies an edge's facts in turn, so that each can build on those before it.
    fn add_sigmas(&mut self, edge: Node) {
        let form = self.form;
        let facts = &form.edge_facts[edge.index() - self.dominance.graph().node_count()];
        let Some(&(first, _)) = facts.first() else { return };
        let branch = Place::In(form.splits[first].from);
        for &(id, _) in facts {
            self.sigmas[id] = self.term(form.values[form.splits[id].variable], branch);
        }
        for (id, fact) in facts {
            let term = |reader: &mut Self, value| {
                let value = form.copies.original(value);
                let own =
                    facts.iter().find(|(id, _)| form.values[form.splits[*id].variable] == value);
                own.map(|(id, _)| reader.sigmas[*id]).unwrap_or_else(|| reader.term(value, branch))
            };
            let bound = match fact.test {
                Test::Compare(_, bound) => Some(term(self, bound)),
                _ => None,
            };
            self.sigmas[*id] = self.narrow(self.sigmas[*id], fact, bound);
        }
    }

    /// Casts a term as the fact does, tests the result, and carries what is left of it back.
    fn narrow(&mut self, mut term: Term, fact: &Fact<'ir>, bound: Option<Term>) -> Term {
        let mut sources = Vec::new();
        let mut add = |rule, limit| self.program.add(rule, limit);
        let full = |value| Range::full(width_of(value).expect("other facts are left out"));
        let mut all = full(fact.value);
        for &cast in &fact.casts {
            sources.push((term, sign_of(cast), all));
            all = full(cast.value());
            term =
                add(Rule::Unary(Unary::Resize(sign_of(cast), NoWrapFlags::default()), term), all);
        }
        let numbers = |cases: &[Value<'ir>]| {
            Vec::from_iter(cases.iter().filter_map(|case| case.as_wide_integer()))
        };
        match (&fact.test, bound) {
            (&Test::Compare(relation, _), Some(bound)) => {
                term = add(Rule::Sigma(term, relation, bound), all)
            }
            (Test::OneOf(cases), _) => {
                let each =
                    numbers(cases).into_iter().map(|case| Range::constant(all.width(), case));
                let bound = add(Rule::Given, each.fold(Range::empty(all.width()), Range::join));
                term = add(Rule::Sigma(term, Relation::Equal, bound), all);
            }
            (Test::NoneOf(cases), _) => {
                let mut numbers = numbers(cases);
                numbers.sort_unstable();
                for run in numbers.chunk_by(|a, b| a + 1 == *b) {
                    let run = Range::from_unsigned(all.width(), run[0], run[run.len() - 1]);
                    let run = add(Rule::Given, run);
                    term = add(Rule::Outside(term, run), all);
                }
            }
            _ => {}
        }
        let carry_back = |image, (source, sign, all)| add(Rule::Preimage(source, sign, image), all);
        sources.into_iter().rev().fold(term, carry_back)
    }
}

/// LLVM would look at every input of a phi, each time that it is asked.
fn is_plainly_not_poison(value: Value<'_>) -> bool {
    value.as_phi().is_none_or(|phi| phi.incoming_count() <= 16) && value.is_never_poison()
}

fn sign_of(cast: Instruction<'_>) -> Sign {
    if cast.opcode() == Opcode::SExt { Sign::Signed } else { Sign::Unsigned }
}
