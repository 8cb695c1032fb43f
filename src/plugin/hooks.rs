//! The points at which the plugin adds to a host's default pipeline.

use std::env;

use crate::llvm::host::process;
use crate::llvm::host::session::{Point, Situation};

pub struct Hook {
    pub option: &'static str,
    pub variable: &'static str,
    /// As it is, and as it is under `SSA_CHECK=1`.
    pub default: [&'static str; 2],
    /// The default at `-O1`, where code is not to grow, if it is another.
    light: Option<[&'static str; 2]>,
    pub help: &'static str,
}

pub const HOOKS: [Hook; 3] = [
    Hook {
        option: "ssa-start",
        variable: "SSA_START",
        default: ["ssa-mem2reg<early>"; 2],
        light: None,
        help: "Passes to run before the host's own",
    },
    Hook {
        option: "ssa-before-vectorize",
        variable: "SSA_BEFORE_VECTORIZE",
        default: [
            "ssa-range-fold<checks>,ssa-guard,ssa-reuse",
            "ssa-range-fold<checks;check>,ssa-guard<check>,ssa-reuse<check>",
        ],
        light: Some(["ssa-reuse", "ssa-reuse<check>"]),
        help: "Function passes to run before the vectorisers",
    },
    Hook {
        option: "ssa-last",
        variable: "SSA_LAST",
        default: ["ssa-scalarize-phis"; 2],
        light: None,
        help: "Passes to run after the host's own",
    },
];

/// The option and the variable that make the default pipelines check their claims.
pub const CHECK_OPTION: &str = "ssa-check";
pub const CHECK_VARIABLE: &str = "SSA_CHECK";
pub const CHECK_HELP: &str = "With 1, the default passes trap on a false claim";

/// It follows whatever else runs, since the code generator may be wrong without it.
pub const SAFETY_NET: &str = "ssa-pad-records";

/// A pipeline to add.
pub struct Addition {
    pub text: String,
    /// The option or the variable that names it, unless it is the default.
    pub source: Option<String>,
}

/// Fails if the setting for `check` is neither on nor off.
pub fn additions(situation: Situation) -> Result<Vec<Addition>, String> {
    let Situation { point, level, will_link } = situation;
    let (hook, is_last) = match point {
        Point::Start => (&HOOKS[0], false),
        Point::BeforeVectorize => (&HOOKS[1], false),
        Point::Last | Point::LastOfFullLink => (&HOOKS[2], true),
    };
    let is_checked = is_checked()?;
    let runs_any = HOOKS.iter().any(|hook| hook.pipeline(level, false, is_checked).is_some());
    let safety_net = Addition { text: SAFETY_NET.to_owned(), source: None };
    let own = hook.pipeline(level, will_link, is_checked);
    Ok(own.into_iter().chain((is_last && runs_any && !will_link).then_some(safety_net)).collect())
}

impl Hook {
    fn pipeline(&self, level: u8, will_link: bool, is_checked: bool) -> Option<Addition> {
        let addition = match setting(self.option, self.variable) {
            Some((text, source)) => Addition { text, source: Some(source) },
            // The link inlines, and shows which calls synchronise, so the later points wait for it.
            None if level == 0 || will_link => return None,
            None => {
                let [plain, checked] = self.light.filter(|_| level == 1).unwrap_or(self.default);
                Addition { text: if is_checked { checked } else { plain }.to_owned(), source: None }
            }
        };
        Some(addition).filter(|addition| !addition.text.is_empty())
    }
}

fn is_checked() -> Result<bool, String> {
    let Some((text, source)) = setting(CHECK_OPTION, CHECK_VARIABLE) else { return Ok(false) };
    match text.trim() {
        "" | "0" => Ok(false),
        "1" => Ok(true),
        _ => Err(format!("{source}={text}: the value must be 1 or 0")),
    }
}

/// The value of an option or else of its variable, and the name of the one that gave it.
fn setting(option: &str, variable: &str) -> Option<(String, String)> {
    let from_option = process::option_value(option).map(|text| (text, format!("-{option}")));
    from_option
        .or_else(|| Some((env::var_os(variable)?.display().to_string(), variable.to_owned())))
}
