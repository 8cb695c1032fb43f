//! What is settled when a host loads the plugin: which copy of it acts, and whether a cache around
//! the host would give stale results.
//!
//! [`lineage`] reads the host and its parents. [`copies`] and [`caches`] decide by that.

mod caches;
mod copies;
mod lineage;

use std::sync::OnceLock;

pub use caches::Occasion;
use caches::Refusal;
use lineage::Arguments;

use super::hooks::{HOOKS, SWITCHES};
use crate::llvm::host::process::{self, EntryPoint};

struct Findings {
    first_copy: Option<EntryPoint>,
    refusals: Vec<Refusal>,
}

/// lld and rustc enter the plugin again for each module, on many threads. Only the first entry can
/// look at LLVM's options while no other thread adds to them.
static FINDINGS: OnceLock<Findings> = OnceLock::new();

/// Returns the entry point of an identical copy that came first, and so acts for this one.
pub fn enter() -> Option<EntryPoint> {
    let findings = FINDINGS.get_or_init(|| {
        let arguments = Arguments::of_host();
        if lineage::is_asked_for_cache(&arguments) {
            println!("{}", caches::compiler_cache().unwrap_or_default());
            std::process::exit(0);
        }
        let first_copy =
            copies::first(&HOOKS[0].switch, &arguments).unwrap_or_else(|text| process::fail(&text));
        if first_copy.is_some() {
            return Findings { first_copy, refusals: Vec::new() };
        }
        warn_if_ignored(&arguments);
        for switch in HOOKS.iter().map(|hook| &hook.switch).chain(&SWITCHES) {
            process::add_option(switch.option, switch.help);
        }
        Findings { first_copy, refusals: caches::refusals(&arguments) }
    });
    findings.first_copy
}

/// Does not return if a cache would keep what the plugin is about to make.
pub fn review(occasion: Occasion) {
    let mut refusals = FINDINGS.get().into_iter().flat_map(|findings| &findings.refusals);
    if let Some(refusal) = refusals.find(|refusal| refusal.occasion == occasion) {
        process::fail(&refusal.message);
    }
}

/// Before LLVM 22, clang loads a plugin only when it is about to use it.
fn warn_if_ignored(arguments: &Arguments) {
    let is_back_end_job = arguments.values("fthinlto-index").next().is_some();
    if cfg!(llvm = "22") && is_back_end_job && !lineage::is_under_ssa_clang() {
        eprintln!(
            "libssa: warning: clang runs no plugin in a -fthinlto-index job; use ssa-clang for it"
        );
    }
}
