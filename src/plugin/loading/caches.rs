//! Finds the caches whose keys lack the plugin's bytes and its variables.
//!
//! On a hit nothing of the plugin runs. So the only way to keep such a cache from giving a stale
//! result is to stop the host before anything is stored.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::copies::are_alike;
use super::lineage::{self, Arguments, Process};
use crate::llvm::host::process;
use crate::plugin::hooks::Hook;

/// A moment at which the plugin can stop the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// The host is about to build a pipeline of any kind.
    Registering,
    /// It builds a default pipeline, and not that of a full LTO link.
    PerModulePipeline,
    /// The plugin has passes to add at one of its points.
    AddingPasses,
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
}

pub fn refusals(hooks: &[Hook], arguments: &Arguments) -> Vec<Refusal> {
    if arguments.rustc_values("llvm-plugins").next().is_some() {
        return Vec::from_iter(in_rustc(arguments));
    }
    thinlto_cache(arguments).into_iter().chain(compiler_cache(hooks)).collect()
}

/// cargo's unoptimised builds are incremental, and by default the plugin adds nothing to them.
fn in_rustc(arguments: &Arguments) -> Option<Refusal> {
    let (cache, remedy) = if arguments.rustc_values("incremental").next().is_some() {
        ("-Cincremental", "leave it out, or for cargo set CARGO_INCREMENTAL=0")
    } else if is_under_sccache() {
        ("sccache", "run rustc without it, or for cargo set RUSTC_WRAPPER=''")
    } else {
        return None;
    };
    Some(Refusal::new(Occasion::AddingPasses, cache, remedy))
}

fn thinlto_cache(arguments: &Arguments) -> Option<Refusal> {
    if lineage::is_under_installed_lld() {
        return None;
    }
    // As lld for ELF, lld for Mach-O and llvm-lto2 spell it.
    let is_on = |name| arguments.values(name).last().is_some_and(|it| !it.is_empty());
    let option =
        ["thinlto-cache-dir", "cache_path_lto", "cache-dir"].into_iter().find(|it| is_on(it))?;
    // Full LTO is not cached. But a pipeline that is spelled out does not show which kind it is for.
    let is_spelled_out = is_on("lto-newpm-passes") || is_on("opt-pipeline");
    let occasion = if is_spelled_out { Occasion::Registering } else { Occasion::PerModulePipeline };
    let remedy = format!("link with ssa-clang, or without its option {option}");
    Some(Refusal::new(occasion, "the ThinLTO cache", &remedy))
}

/// Even an object that the plugin left alone is stale once a variable names a pipeline.
fn compiler_cache(hooks: &[Hook]) -> Option<Refusal> {
    let refusal = |cache, remedy: &str| Some(Refusal::new(Occasion::Registering, cache, remedy));
    let remedy = "use ssa-clang in place of clang -fpass-plugin";
    if lineage::is_under_ssa_clang() {
        return None;
    }
    if is_under_sccache() {
        return refusal("sccache", remedy);
    }
    // ccache sets this only for a job whose result it means to keep.
    env::var_os("UNCACHED_ERR_FD")?;
    let (own, hashed) =
        (process::own_file(), ccache_setting("extra_files_to_hash").unwrap_or_default());
    if !env::split_paths(&hashed).any(|file| are_alike(&file, &own)) {
        return refusal("ccache", remedy);
    }
    let Hook { variable, option, .. } =
        hooks.iter().find(|it| env::var_os(it.variable).is_some())?;
    refusal("ccache", &format!("give -mllvm -{option}= in place of {variable}, or {remedy}"))
}

/// What sccache does not cache, its client runs with the arguments unchanged.
fn is_under_sccache() -> bool {
    Process::lineage().zip(Process::lineage().skip(1)).any(|(child, parent)| {
        let is_passed_on = |given: &[OsString]| child.command_line().ends_with(given);
        parent.runs("sccache") && !parent.command_line().get(2..).is_some_and(is_passed_on)
    })
}

/// A setting of the ccache that runs the host, wherever it was made.
fn ccache_setting(key: &str) -> Option<OsString> {
    let ccache = Process::lineage().find(|process| process.runs("ccache"))?;
    let words = ccache.command_line();
    // Under a compiler's name, it takes no settings on its command line.
    if Path::new(&words[0]).file_name()?.as_bytes().starts_with(b"ccache") {
        let settings =
            words[1..].iter().map(|it| it.as_bytes()).take_while(|it| it.contains(&b'='));
        let values = settings.filter_map(|it| it.strip_prefix(key.as_bytes())?.strip_prefix(b"="));
        if let Some(value) = values.last() {
            return Some(OsStr::from_bytes(value).into());
        }
    }
    let answer = Command::new(ccache.program()).arg0("ccache").args(["-k", key]).output().ok()?;
    Some(OsString::from_vec(answer.stdout.trim_ascii_end().to_vec()))
}
