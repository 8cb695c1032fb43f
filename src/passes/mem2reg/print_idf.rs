//! `print<ssa-idf>`: shows what `ssa-mem2reg` would place, before it simplifies.
//!
//! ```text
//! IDF for @gcd:
//!   %a.addr
//!     defining: %entry %body
//!     live-in: %head %body %done
//!     phis: %head
//! ```

use std::collections::BTreeSet;

use crate::analysis::Dominance;
use crate::graph::Node;
use crate::graph::ssa::{Form, Planner, textbook};
use crate::llvm::{Function, Host};
use crate::passes::declare::{Pass, Printout, Verdict};
use crate::transform::promotion::Slots;

pub const PASS: Pass<Form> = Pass::printer(
    c"print<ssa-idf>",
    "Prints the defining, live-in and phi blocks of each promotable alloca.",
    print,
)
.after("no-op-function");

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &form: &Form,
    out: &mut Printout,
) -> Verdict {
    let (mut slots, mut planner) = (Slots::default(), Planner::default());
    let dominance = slots.collect(function).unwrap_or_else(|| Dominance::new(function));
    let ssa = slots.plan(&mut planner, &dominance, form);
    let names = host.names(function);
    let labels = |blocks: BTreeSet<Node>| -> String {
        let label = |node| format!(" {}", names.of(dominance.cfg().block(node).value()));
        blocks.into_iter().map(label).collect()
    };

    out.write(&format!("IDF for {}:\n", names.function()));
    let (graph, tree, count) = (dominance.graph(), dominance.tree(), slots.variables.len());
    let mut joins = ssa.joins.iter().peekable();
    for (variable, range) in textbook::live_ranges(graph, tree, count, &slots.accesses) {
        let own = std::iter::from_fn(|| joins.next_if(|join| join.variable == variable));
        out.write(&format!(
            "  {}\n    defining:{}\n    live-in:{}\n    phis:{}\n",
            names.of(slots.variables[variable].alloca.value()),
            labels(range.defining),
            labels(range.live_in),
            labels(own.map(|join| join.block).collect()),
        ));
    }
    Ok(())
}
