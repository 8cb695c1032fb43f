//! `ssa-skip`: marks the functions that the user wants left alone, and their loops.
//!
//! The default pipelines pass over a function with the mark. A loop takes its own along when it is
//! inlined. So the pass runs before any inlining, and again once the function has the loops of its
//! callees. Where a front end has inlined already, only debug info tells whose a loop is.

use glob::Pattern;

use super::declare::{
    Arguments, Outcome, Parameter, ParameterKind, Pass, Passes, Setting, options,
};
use crate::analysis::Dominance;
use crate::analysis::loops::{LoopInfo, SKIPPED_FUNCTION, SKIPPED_LOOP};
use crate::analysis::source::functions::{is_part_of, spellings, symbol_of};
use crate::llvm::{Changed, Function, Host, Location, Remark};

pub const NAME: &str = "ssa-skip";

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-skip",
    "Marks the functions that are named or annotated, so that the default passes leave them alone.",
    run,
)];

options! {
    struct Options {
        /// also those that match one of these globs, with | between them
        names: Globs,
        /// make no remark, since the pass will run again
        quiet: bool,
    }
}

/// They are kept as an error if one is bad.
struct Globs(Result<Vec<Pattern>, String>);

impl Default for Globs {
    fn default() -> Self {
        Self(Ok(Vec::new()))
    }
}

impl Setting for Globs {
    fn parameters(name: &str, help: &'static str) -> Vec<Parameter> {
        vec![Parameter::new(name, ParameterKind::Text("GLOBS"), help)]
    }

    fn read(&mut self, name: &str, arguments: &Arguments) {
        self.0 =
            arguments.value(name).into_iter().flat_map(|all| all.split('|')).map(parse).collect();
    }
}

/// The signs that a pipeline cannot hold, each with the wide form that stands for it there.
const SIGNS: [[&str; 2]; 6] =
    [["(", "（"], [")", "）"], ["<", "＜"], [">", "＞"], [";", "；"], ["|", "｜"]];

fn parse(glob: &str) -> Result<Pattern, String> {
    let mut plain = SIGNS.iter().fold(glob.to_owned(), |text, [own, wide]| text.replace(wide, own));
    // A name is no path, so this is no more than `*`.
    while plain.contains("**") {
        plain = plain.replace("**", "*");
    }
    Pattern::new(&plain).map_err(|error| format!("'{glob}' is not a glob: {}", error.msg))
}

/// The pass as a pipeline has it, for globs with commas between.
pub fn element(list: &str, is_quiet: bool) -> Result<String, String> {
    let globs = Vec::from_iter(list.split(',').map(str::trim).filter(|glob| !glob.is_empty()));
    globs.iter().try_for_each(|glob| parse(glob).map(drop))?;
    let escape = |glob: &&str| {
        SIGNS.iter().fold(glob.to_string(), |text, [own, wide]| text.replace(own, wide))
    };
    let globs = globs.iter().map(escape);
    let globs = Vec::from_iter(globs).join("|");
    let names = (!globs.is_empty()).then(|| format!("names={globs}"));
    let parameters = Vec::from_iter(names.into_iter().chain(is_quiet.then(|| "quiet".to_owned())));
    Ok(if parameters.is_empty() {
        NAME.to_owned()
    } else {
        format!("{NAME}<{}>", parameters.join(";"))
    })
}

fn is_annotated<'ir>(host: Host<'ir>, function: Function<'ir>) -> bool {
    struct Annotated(Vec<String>);
    let module = function.module();
    let find =
        || Annotated(module.annotated(SKIPPED_FUNCTION).into_iter().map(symbol_of).collect());
    let annotated = host.once_for_module(module, find);
    annotated.0.iter().any(|whole| is_part_of(&symbol_of(function.value()), whole))
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let globs = options.names.0.as_ref()?;
    let is_named = |symbol: String| {
        spellings(&symbol).iter().any(|name| globs.iter().any(|glob| glob.matches(name)))
    };
    let was_marked = function.has_string_attribute(SKIPPED_FUNCTION);
    let is_skipped = was_marked
        || is_annotated(host, function)
        || !globs.is_empty() && is_named(symbol_of(function.value()));
    if !is_skipped && (globs.is_empty() || !function.has_debug_info()) {
        return Ok(Changed::Nothing);
    }
    let mut has_changed = is_skipped && !was_marked;
    if has_changed {
        function.add_string_attribute(SKIPPED_FUNCTION);
    }
    let dominance = Dominance::new(function);
    let loops = LoopInfo::new(&dominance);
    for id in loops.forest.iter() {
        let mut frames = loops.written_at(id).into_iter().flat_map(Location::and_callers);
        if !is_skipped && !frames.any(|location| is_named(location.frame().symbol())) {
            continue;
        }
        for latch in loops.latches(id).filter(|latch| latch.loop_tag(SKIPPED_LOOP).is_none()) {
            latch.add_loop_tag(SKIPPED_LOOP);
            has_changed = true;
        }
        let wants_remark = !options.quiet && host.wants_remarks(function);
        if let Some(latch) = loops.latches(id).next().filter(|_| wants_remark) {
            let message = "loop left alone: its function is skipped".to_owned();
            loops.remark(host, Some(id), Remark::missed("Skipped", latch.terminator(), message));
        }
    }
    Ok(Changed::instructions_if(has_changed))
}
