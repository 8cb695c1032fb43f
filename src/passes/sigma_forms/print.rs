//! `print<ssa-sigmas>`.
//!
//! ```text
//! Sigmas of @f:
//!   %x.sigma = %x from %entry to %then: %x slt 10
//! ```

use crate::analysis::{Copies, Dominance, Fact, Sigma, Test, sigmas};
use crate::llvm::{self, Function, Host, Value};

pub fn print<'ir>(host: Host<'ir>, function: Function<'ir>) {
    let (dominance, names) = (Dominance::new(function), host.names(function));
    let copies = Copies::new(&dominance);
    let name = |value| names.of(copies.original(value));
    let mut text = format!("Sigmas of {}:\n", names.function());
    for Sigma { phi, edge, original, facts } in sigmas(&dominance) {
        let [phi, original, from, to] =
            [phi.value(), original, edge.from.value(), edge.to.value()].map(|it| names.of(it));
        let facts: Vec<_> = facts.iter().map(|fact| spell(fact, &name)).collect();
        let facts = if facts.is_empty() { "no predicate".to_owned() } else { facts.join(" and ") };
        text += &format!("  {phi} = {original} from {from} to {to}: {facts}\n");
    }
    llvm::print(&text);
}

fn spell<'ir>(fact: &Fact<'ir>, name: &impl Fn(Value<'ir>) -> String) -> String {
    let subject = fact.casts.iter().fold(name(fact.value), |inner, cast| {
        format!("({} {inner} to i{})", cast.mnemonic(), cast.ty().integer_width().unwrap_or(0))
    });
    let list = |cases: &[Value<'ir>]| Vec::from_iter(cases.iter().copied().map(name)).join(", ");
    match &fact.test {
        Test::Compare(relation, other) => format!("{subject} {relation} {}", name(*other)),
        Test::OneOf(cases) => format!("{subject} in {{{}}}", list(cases)),
        Test::NoneOf(cases) => format!("{subject} not in {{{}}}", list(cases)),
    }
}
