//! `print<ssa-phi-translate>`: shows each address and condition of a block as it looks from each
//! predecessor.
//!
//! ```text
//! Phi translation for @f:
//!   %latch -> %head
//!     address %p: getelementptr(%base, %next)
//!     condition %first: false
//! ```

use rustc_hash::FxHashSet;

use super::declare::{Pass, Passes, Printout, Verdict};
use crate::analysis::{Dominance, Translator};
use crate::llvm::{Block, Function, Host, Value};

pub const PASSES: Passes = &[&Pass::printer(
    c"print<ssa-phi-translate>",
    "Prints the translation of each address and condition on each edge.",
    print,
)];

fn print<'ir>(host: Host<'ir>, function: Function<'ir>, (): &(), out: &mut Printout) -> Verdict {
    let (dominance, names) = (Dominance::new(function), host.names(function));
    let translator = Translator::new(&dominance);
    out.write(&format!("Phi translation for {}:\n", names.function()));
    for block in function.blocks() {
        let subjects = subjects(block);
        let edges = dominance.edges_into(block).filter(|edge| dominance.is_reachable(edge.from));
        for edge in edges.filter(|_| !subjects.is_empty()) {
            let mut text =
                format!("  {} -> {}\n", names.of(edge.from.value()), names.of(block.value()));
            for &(role, value) in &subjects {
                let term = translator.translate(value, edge);
                let result = term.map_or("untranslatable".to_owned(), |term| term.spell(&names));
                text += &format!("    {role} {}: {result}\n", names.of(value));
            }
            out.write(&text);
        }
    }
    Ok(())
}

fn subjects(block: Block<'_>) -> Vec<(&'static str, Value<'_>)> {
    let mut seen = FxHashSet::default();
    let subjects = block.instructions().filter_map(|instruction| {
        let address = instruction.address().map(|value| ("address", value));
        address.or_else(|| Some(("condition", instruction.condition()?)))
    });
    subjects.filter(|&subject| seen.insert(subject)).collect()
}
