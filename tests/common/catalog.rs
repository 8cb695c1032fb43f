//! The passes, as `print<ssa-help;json>` declares them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{opt, stdout};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Transform,
    Printer,
    Verifier,
    Request,
    AliasAnalysis,
}

#[derive(Debug, Deserialize)]
pub struct Pass {
    pub name: String,
    pub kind: Kind,
    pub in_function_pipelines: bool,
    /// As in the help, such as `output=PATH`.
    parameters: Vec<String>,
    /// Each as it is written in a pipeline.
    pub modes: Vec<String>,
    /// LLVM's passes that give it work.
    preparation: String,
    /// A pass without which it refuses most functions.
    pub needs: Option<String>,
}

impl Pass {
    /// The mode that bears huge input.
    pub fn plainest(&self) -> &str {
        &self.modes[0]
    }

    /// The mode that does the most.
    pub fn fullest(&self) -> &str {
        self.modes.last().unwrap()
    }

    pub fn takes(&self, parameter: &str) -> bool {
        self.parameters.iter().any(|usage| usage.split('=').next() == Some(parameter))
    }

    /// One of its modes, with one more parameter.
    pub fn with(&self, mode: &str, parameter: &str) -> String {
        match mode.strip_suffix('>') {
            Some(open) if mode != self.name => format!("{open};{parameter}>"),
            _ => format!("{mode}<{parameter}>"),
        }
    }

    /// The passes on functions that make a front end's output ready for it.
    pub fn before(&self) -> String {
        match &self.needs {
            Some(needed) => format!("{},{needed}", self.preparation),
            None => self.preparation.clone(),
        }
    }

    /// A module pipeline that runs `mode` on a front end's output.
    pub fn prepared(&self, mode: &str) -> String {
        format!("function({}),{mode}", self.before())
    }
}

static CATALOG: LazyLock<Vec<Pass>> = LazyLock::new(|| {
    let mut help = opt("print<ssa-help;json;output=->");
    let lines = stdout(help.arg("-disable-output").write_stdin("").assert());
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
});

/// All that can stand in `-passes`.
pub fn passes() -> impl Iterator<Item = &'static Pass> {
    CATALOG.iter().filter(|pass| pass.kind != Kind::AliasAnalysis)
}

/// There is at least one, so no loop over them checks nothing.
pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Pass> {
    assert!(CATALOG.iter().any(|pass| pass.kind == kind), "no pass is a {kind:?}");
    CATALOG.iter().filter(move |pass| pass.kind == kind)
}

pub fn transforms() -> impl Iterator<Item = &'static Pass> {
    of_kind(Kind::Transform)
}

pub fn printers() -> impl Iterator<Item = &'static Pass> {
    of_kind(Kind::Printer)
}

pub fn named(name: &str) -> &'static Pass {
    CATALOG.iter().find(|pass| pass.name == name).unwrap_or_else(|| panic!("no pass is {name}"))
}
