//! All passes, and `print<ssa-help>`, which lists them for people or for scripts.

use serde::Serialize;

use super::hooks::{HOOKS, SWITCHES};
use super::switches::Switch;
use crate::llvm::host::session::Level;
use crate::llvm::{Host, Unit};
use crate::passes;
use crate::passes::declare::{
    Declared, Kind, Parameter, ParameterKind, Pass, Printout, Verdict, options,
};

const HELP: Pass<Options> = Pass::unit_printer(c"print<ssa-help>", "Prints this list.", print);

options! {
    struct Options {
        /// one JSON object on a line for each pass
        json: bool,
    }
}

pub fn all() -> impl Iterator<Item = &'static dyn Declared> {
    passes::all().chain([&HELP as &dyn Declared])
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    summary: &'static str,
    kind: Kind,
    in_function_pipelines: bool,
    takes_modules: bool,
    parameters: Vec<String>,
    /// Each as it is written in a pipeline.
    modes: Vec<String>,
    preparation: &'static str,
    needs: Option<&'static str>,
    generators: &'static [&'static str],
}

fn print(_: Host<'_>, _: Unit<'_>, options: &Options, out: &mut Printout) -> Verdict {
    if options.json {
        return all().try_for_each(|pass| out.json(&entry(pass)));
    }
    out.write("Passes, and the parameters that go in name<a;b=1>:\n");
    for pass in all() {
        let about = pass.about();
        let place = if about.kind == Kind::AliasAnalysis { "-aa-pipeline=basic-aa," } else { "" };
        out.write(&format!("\n{place}{}\n  {}\n", about.name(), about.summary));
        for parameter in pass.parameters() {
            out.write(&format!("    {:<20} {}\n", parameter.usage(), parameter.help));
        }
    }
    out.write("\nPipelines added to the host's own, by option or environment variable:\n");
    let describe = |Switch { option, variable, value, help }: &Switch| {
        format!("\n-{option}={value}, {variable}\n  {help}")
    };
    for hook in &HOOKS {
        out.write(&format!("{} (default: {})\n", describe(&hook.switch), hook.default));
    }
    SWITCHES.iter().for_each(|switch| out.write(&(describe(switch) + "\n")));
    Ok(())
}

fn entry(pass: &dyn Declared) -> Entry {
    let (about, parameters) = (pass.about(), pass.parameters());
    let lists: Vec<String> = match about.modes {
        [] => [String::new()].into_iter().chain(parameters.iter().flat_map(spellings)).collect(),
        modes => modes.iter().map(|&text| text.into()).collect(),
    };
    let name = about.name();
    let mode = |list: String| if list.is_empty() { name.into() } else { format!("{name}<{list}>") };
    Entry {
        name,
        summary: about.summary,
        kind: about.kind,
        in_function_pipelines: about.level != Level::Module,
        takes_modules: about.level != Level::Function,
        parameters: parameters.iter().map(Parameter::usage).collect(),
        modes: lists.into_iter().map(mode).collect(),
        preparation: about.preparation,
        needs: about.needs,
        generators: about.generators,
    }
}

/// All the ways to write a parameter, if they are few.
fn spellings(Parameter { name, kind, .. }: &Parameter) -> Vec<String> {
    match kind {
        ParameterKind::Flag | ParameterKind::Mode => vec![name.clone()],
        ParameterKind::Choice(words) => words.iter().map(|word| format!("{name}={word}")).collect(),
        ParameterKind::Number | ParameterKind::Text(_) => Vec::new(),
    }
}
