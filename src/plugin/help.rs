//! `print<ssa-help>`: the table, for people.

use super::table::{HOOKS, PASSES};
use crate::llvm::{self, Changed};
use crate::passes::Outcome;

pub fn print() -> Outcome {
    let mut text = String::from("Passes, and the parameters that go in name<a;b=1>:\n");
    for pass in PASSES {
        text += &format!("\n{}\n  {}\n", pass.name(), pass.summary);
        for parameter in pass.parameters {
            text += &format!("    {:<20} {}\n", parameter.usage(), parameter.help);
        }
    }
    text += "\nThe alias analysis, which answers once require<ssa-dsg> has run:\n";
    text += "\n-aa-pipeline=basic-aa,ssa-aa\n";
    text += "\nPipelines added to the host's own, by option or environment variable:\n";
    for hook in &HOOKS {
        let default = if hook.default.is_empty() { "none" } else { hook.default };
        text += &format!("\n-{}=PIPELINE, {}\n", hook.option, hook.variable);
        text += &format!("  {} (default: {default})\n", hook.help);
    }
    llvm::print(&text);
    Ok(Changed::Nothing)
}
