//! The points at which the plugin adds to a host's default pipeline.

use std::env;

use crate::llvm::host::process;
use crate::llvm::host::session::{Point, Situation};

pub struct Hook {
    pub option: &'static str,
    pub variable: &'static str,
    pub default: &'static str,
    /// The default at `-O1`, where code is not to grow, if it is another.
    pub light: Option<&'static str>,
    pub help: &'static str,
}

pub const HOOKS: [Hook; 3] = [
    Hook {
        option: "ssa-start",
        variable: "SSA_START",
        default: "ssa-sroa",
        light: None,
        help: "Passes to run before the host's own",
    },
    Hook {
        option: "ssa-before-vectorize",
        variable: "SSA_BEFORE_VECTORIZE",
        default: "ssa-range-fold<checks>,ssa-guard,ssa-reuse",
        light: Some("ssa-reuse"),
        help: "Function passes to run before the vectorisers",
    },
    Hook {
        option: "ssa-last",
        variable: "SSA_LAST",
        default: "ssa-scalarize-phis,ssa-pad-records",
        light: None,
        help: "Passes to run after the host's own",
    },
];

/// A pipeline to add.
pub struct Addition {
    pub text: String,
    /// The option or the variable that names it, unless it is the default.
    pub source: Option<String>,
}

pub fn addition(Situation { point, level, will_link }: Situation) -> Option<Addition> {
    let Hook { option, variable, default, light, .. } = match point {
        Point::Start => &HOOKS[0],
        Point::BeforeVectorize => &HOOKS[1],
        Point::Last | Point::LastOfFullLink => &HOOKS[2],
    };
    let from_option = process::option_value(option).map(|text| (text, format!("-{option}")));
    let from_variable =
        || Some((env::var_os(variable)?.display().to_string(), variable.to_string()));
    let addition = match from_option.or_else(from_variable) {
        Some((text, source)) => Addition { text, source: Some(source) },
        // What is meant to run after the vectorisers has to wait for the link.
        None if level == 0 || will_link => return None,
        None => Addition {
            text: light.filter(|_| level == 1).unwrap_or(default).to_owned(),
            source: None,
        },
    };
    Some(addition).filter(|it| !it.text.is_empty())
}
