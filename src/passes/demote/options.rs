//! The parameters of the pass.

use crate::passes::declare::{choice, modes, options};

options! {
    #[derive(Clone, Copy)]
    pub struct Options {
        scope: Scope,
        /// keep the phis that ScalarEvolution can describe
        keep_ivs: bool,
        /// keep the phis that count up from 0 by 1
        keep_canonical_ivs: bool,
        /// which values share a slot (default: all)
        share: Share,
        /// prove that each load reads the value that it replaced
        check: bool,
    }
}

/// What is demoted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scope {
    #[default]
    All,
    Phis,
    ExceptionPads,
}

modes!(Scope {
    /// phis, and values that cross a block (default)
    "all" => Scope::All,
    /// only phis
    "phis" => Scope::Phis,
    /// only phis on exception pads
    "eh-pads" => Scope::ExceptionPads,
});

/// Each level includes those before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Share {
    None,
    Trivial,
    Webs,
    #[default]
    All,
}

choice!(Share {
    "none" => Share::None,
    "trivial" => Share::Trivial,
    "webs" => Share::Webs,
    "all" => Share::All,
});
