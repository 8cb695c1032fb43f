//! The points at which the plugin adds to a host's default pipeline.

use super::switches::{CHECK, LIMIT, SKIP, Switch, TRACE};
use crate::llvm::host::session::{Point, Situation};
use crate::passes::skip;

pub struct Hook {
    pub switch: Switch,
    pub default: &'static str,
    /// The default at `-O1`, where code is not to grow, if it is another.
    light: Option<&'static str>,
}

pub const HOOKS: [Hook; 3] = [
    Hook {
        switch: Switch {
            option: "ssa-start",
            variable: "SSA_START",
            value: "PIPELINE",
            help: "Passes to run before the host's own",
        },
        default: "ssa-mem2reg<early>",
        light: None,
    },
    Hook {
        switch: Switch {
            option: "ssa-before-vectorize",
            variable: "SSA_BEFORE_VECTORIZE",
            value: "PIPELINE",
            help: "Function passes to run before the vectorisers",
        },
        default: "ssa-range-fold<checks>,ssa-guard,ssa-reuse",
        light: Some("ssa-reuse"),
    },
    Hook {
        switch: Switch {
            option: "ssa-last",
            variable: "SSA_LAST",
            value: "PIPELINE",
            help: "Passes to run after the host's own",
        },
        default: "ssa-scalarize-phis",
        light: None,
    },
];

/// Those that belong to no point.
pub const SWITCHES: [Switch; 4] = [CHECK, TRACE, SKIP, LIMIT];

pub const LOOP_PASSES: [&str; 3] = ["ssa-range-fold", "ssa-guard", "ssa-reuse"];

/// It follows whatever else runs, since the code generator may be wrong without it.
pub const SAFETY_NET: &str = "ssa-pad-records";

/// A pipeline to add.
pub struct Addition {
    pub text: String,
    /// The option or the variable that names it, unless it is the default.
    pub source: Option<String>,
}

/// Fails if a switch has a bad value.
pub fn additions(situation: Situation) -> Result<Vec<Addition>, String> {
    let Situation { point, level, will_link } = situation;
    let (hook, is_last) = match point {
        Point::Start => (Some(&HOOKS[0]), false),
        Point::AfterInlining => (None, false),
        Point::BeforeVectorize => (Some(&HOOKS[1]), false),
        Point::Last | Point::LastOfFullLink => (Some(&HOOKS[2]), true),
    };
    let modes = Modes { checks: CHECK.is_on()?, counts: TRACE.is_on()? };
    let element = |globs: &str| skip::element(globs, point != Point::BeforeVectorize || will_link);
    let skip = SKIP.parsed(element)?.map_or_else(|| element(""), Ok)?;
    let runs_any = HOOKS.iter().any(|hook| hook.pipeline(level, false, modes).is_some());
    let unnamed = |text: String| Addition { text, source: None };
    let first = (!is_last && runs_any && level > 0).then(|| unnamed(skip));
    let own = hook.and_then(|hook| hook.pipeline(level, will_link, modes));
    let last = (is_last && runs_any && !will_link).then(|| unnamed(SAFETY_NET.to_owned()));
    Ok([first, own, last].into_iter().flatten().collect())
}

impl Hook {
    fn pipeline(&self, level: u8, will_link: bool, modes: Modes) -> Option<Addition> {
        let addition = match self.switch.setting() {
            Some((text, source)) => Addition { text, source: Some(source) },
            // The link inlines, and shows which calls synchronise, so the later points wait for it.
            None if level == 0 || will_link => return None,
            None => {
                let passes = self.light.filter(|_| level == 1).unwrap_or(self.default).split(',');
                let text = Vec::from_iter(passes.map(|pass| modes.applied_to(pass))).join(",");
                Addition { text, source: None }
            }
        };
        Some(addition).filter(|addition| !addition.text.is_empty())
    }
}

/// What the default passes do besides their work.
#[derive(Clone, Copy)]
struct Modes {
    checks: bool,
    counts: bool,
}

impl Modes {
    fn applied_to(self, element: &str) -> String {
        let (pass, own) = element.trim_end_matches('>').split_once('<').unzip();
        let pass = pass.unwrap_or(element);
        let check = (self.checks && LOOP_PASSES.contains(&pass)).then_some("check");
        let count = (self.counts && pass == "ssa-guard").then_some("count");
        let parameters = Vec::from_iter([own, check, count].into_iter().flatten()).join(";");
        if parameters.is_empty() { pass.to_owned() } else { format!("{pass}<{parameters}>") }
    }
}
