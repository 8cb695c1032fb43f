//! Finds the caches whose keys lack the plugin's bytes and its variables.
//!
//! On a hit nothing of the plugin runs. So the only way to keep such a cache from giving a stale
//! result is to stop the host before anything is stored.

use std::env;
use std::ffi::OsString;

use super::lineage::{self, Arguments, Process};

/// A moment at which the plugin can stop the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// The host is about to build a pipeline of any kind.
    Registering,
    /// It builds a default pipeline, and not that of a full LTO link.
    PerModulePipeline,
    /// A printer is to write a file, which no cache keeps.
    NamingFile,
}

/// An error, and when to give it.
pub struct Refusal {
    pub occasion: Occasion,
    pub message: String,
}

impl Refusal {
    fn new(occasion: Occasion, cache: &str, remedy: &str) -> Self {
        let message = format!(
            "{cache} would give stale code after a change to the plugin or its variables; {remedy}"
        );
        Self { occasion, message }
    }

    fn of_file(cache: &str) -> Self {
        let message = format!(
            "{cache} would leave a printer's file stale on a hit; use output=-, or no cache"
        );
        Self { occasion: Occasion::NamingFile, message }
    }
}

pub fn refusals(arguments: &Arguments) -> Vec<Refusal> {
    if arguments.rustc_values("llvm-plugins").next().is_some() {
        return Vec::from_iter(in_rustc(arguments));
    }
    let mut refusals = Vec::new();
    if let Some(option) = thinlto_cache(arguments) {
        refusals.push(Refusal::of_file("the ThinLTO cache"));
        if !lineage::is_under_installed_lld() {
            // Full LTO is not cached. But a pipeline that is spelled out does not show which kind it is for.
            let is_spelled_out =
                ["lto-newpm-passes", "opt-pipeline"].iter().any(|text| arguments.has(text));
            let occasion =
                if is_spelled_out { Occasion::Registering } else { Occasion::PerModulePipeline };
            let remedy = format!("link with ssa-clang, or without its option {option}");
            refusals.insert(0, Refusal::new(occasion, "the ThinLTO cache", &remedy));
        }
    }
    // Even an object that the plugin left alone is stale once a variable names a pipeline.
    let remedy = "use ssa-clang in place of clang -fpass-plugin";
    refusals.extend(compiler_cache().map(|cache| match lineage::is_under_ssa_clang() {
        true => Refusal::of_file(cache),
        false => Refusal::new(Occasion::Registering, cache, remedy),
    }));
    refusals
}

fn in_rustc(arguments: &Arguments) -> Option<Refusal> {
    let (cache, remedy) = if arguments.rustc_values("incremental").next().is_some() {
        ("-Cincremental", "build with `cargo ssa`, leave it out, or set CARGO_INCREMENTAL=0")
    } else if is_under_sccache() {
        ("sccache", "build with `cargo ssa`, run rustc without it, or set RUSTC_WRAPPER=''")
    } else {
        return None;
    };
    Some(Refusal::new(Occasion::Registering, cache, remedy))
}

/// The option that turns it on, as lld for ELF, lld for Mach-O and llvm-lto2 spell it.
fn thinlto_cache(arguments: &Arguments) -> Option<&'static str> {
    ["thinlto-cache-dir", "cache_path_lto", "cache-dir"]
        .into_iter()
        .find(|text| arguments.has(text))
}

/// The one that means to keep the result of this job.
pub fn compiler_cache() -> Option<&'static str> {
    // ccache sets this only for a job whose result it means to keep.
    let ccache = env::var_os("UNCACHED_ERR_FD").map(|_| "ccache");
    is_under_sccache().then_some("sccache").or(ccache)
}

/// What sccache does not cache, its client runs with the arguments unchanged.
fn is_under_sccache() -> bool {
    Process::lineage().zip(Process::lineage().skip(1)).any(|(child, parent)| {
        let is_passed_on = |given: &[OsString]| child.command_line().ends_with(given);
        parent.runs("sccache") && !parent.command_line().get(2..).is_some_and(is_passed_on)
    })
}
