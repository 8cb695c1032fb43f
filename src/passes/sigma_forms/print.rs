//! `print<ssa-sigmas>`.
//!
//! ```text
//! Sigmas of @f:
//!   %x.sigma = %x from %entry to %then: %x slt 10
//! ```

use super::check::{check_essa, check_ssi};
use super::selection::Scope;
use crate::analysis::{Copies, Dominance, Fact, Sigma, Test, sigmas};
use crate::llvm::{Function, Host, Value};
use crate::passes::declare::{Pass, Printout, Verdict, options};

pub const PASS: Pass<Options> = Pass::printer(
    c"print<ssa-sigmas>",
    "Prints each sigma with its original value and the predicate that holds on it.",
    print,
)
.modes(&[""]);

options! {
    pub struct Options {
        /// fail unless the function is in e-SSA
        check: bool,
        /// fail unless the function is in SSI
        check_ssi: bool,
        scope: Scope,
    }
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    let (dominance, names) = (Dominance::new(function), host.names(function));
    let copies = Copies::new(&dominance);
    let name = |value| names.of(copies.original(value));
    let mut text = format!("Sigmas of {}:\n", names.function());
    for Sigma { phi, edge, original, facts } in sigmas(&dominance) {
        let [phi, original, from, to] = [phi.value(), original, edge.from.value(), edge.to.value()]
            .map(|named| names.of(named));
        let facts: Vec<_> = facts.iter().map(|fact| spell(fact, &name)).collect();
        let facts = if facts.is_empty() { "no predicate".to_owned() } else { facts.join(" and ") };
        text += &format!("  {phi} = {original} from {from} to {to}: {facts}\n");
    }
    out.write(&text);
    if options.check {
        check_essa(function, options.scope)?;
    }
    if options.check_ssi { check_ssi(function) } else { Ok(()) }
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
