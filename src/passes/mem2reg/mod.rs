//! `ssa-mem2reg`: promotes allocas to SSA values.
//!
//! ```text
//! then:  store i32 1, ptr %x          then:
//! else:  store i32 2, ptr %x    =>    else:
//! join:  %v = load i32, ptr %x        join:  %x.0 = phi i32 [ 1, %then ], [ 2, %else ]
//! ```
//!
//! Each round is one [`promotion`], in a [`workspace`] that is kept between functions. [`check`] compares
//! its plan with the textbook's, and [`remarks`] and [`print_idf`] report on it. [`early`] leaves some
//! functions to the host.
//!
//! Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control Dependence
//! Graph" (1991). The semi-pruned form is from Briggs et al., "Practical Improvements to the
//! Construction and Destruction of Static Single Assignment Form" (1998).

mod check;
mod early;
mod print_idf;
mod remarks;
mod workspace;

use std::mem::take;

use workspace::Workspace;

use super::declare::{Outcome, Pass, Passes, modes, options};
use crate::graph::ssa::Form;
use crate::llvm::{Changed, Function, Host, Remark};
use crate::transform::rounds::Rounds;
use crate::transform::{promotion, redundant_phis};

pub const PASSES: Passes = &[
    &Pass::transform(c"ssa-mem2reg", "Promotes allocas to SSA values. Replaces mem2reg.", run)
        .after("no-op-function")
        .modes(&["", "semi-pruned;check", "minimal;no-simplify;check", "early", "pruned;check"]),
    &print_idf::PASS,
];

options! {
    #[derive(Clone, Copy)]
    struct Options {
        form: Form,
        /// keep phis that carry only one value
        no_simplify: bool,
        /// leave a function that a host's first simplifycfg would treat worse once it is promoted
        early: bool,
        /// compare with the textbook algorithm, and verify dominance
        check: bool,
    }
}

modes!(Form {
    /// phis where a variable is live (default)
    "pruned" => Form::Pruned,
    /// also dead phis, for variables that cross a block
    "semi-pruned" => Form::SemiPruned,
    /// phis wherever two definitions meet
    "minimal" => Form::Minimal,
});

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    host.with_workspace(|workspace| promote(host, function, *options, workspace))
}

fn promote<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    mut options: Options,
    workspace: &mut Workspace,
) -> Outcome {
    let wants_remarks = host.wants_remarks(function);
    let (mut slots, mut values) = (take(&mut workspace.slots), take(&mut workspace.values));
    let Some(dominance) = slots.collect(function) else {
        workspace.keep(slots, values);
        if wants_remarks {
            remarks::kept(host, function, false);
        }
        return Ok(Changed::Nothing);
    };

    // A dead phi after a suspension would be read from a frame that may be gone.
    if options.form != Form::Pruned && function.is_unsplit_coroutine() {
        options.form = Form::Pruned;
        let message = "no dead phi is placed: it is a coroutine that is not split yet".to_owned();
        host.remark(Remark::missed("Coroutine", function.entry().terminator(), message));
    }

    let mut rounds = Rounds::default();
    while !slots.variables.is_empty() && !rounds.is_spent() {
        let ssa = slots.plan(&mut workspace.planner, &dominance, options.form);
        if take(&mut options.early)
            && let Some(remark) = early::objection(host, &dominance, ssa)
        {
            workspace.keep(slots, values);
            if wants_remarks {
                host.remark(remark);
            }
            return Ok(Changed::Nothing);
        }
        if options.check {
            check::placement(function, &dominance, &slots, ssa, options.form)?;
        }
        if wants_remarks {
            remarks::promoted(host, function, &slots, ssa);
        }
        let mut held = take(&mut slots.held);
        let phis =
            promotion::apply(host, function, dominance.cfg(), &slots, ssa, &mut values, &mut held);
        if !options.no_simplify {
            redundant_phis::remove(host, &dominance, phis);
        }
        // An alloca whose address was only stored in a promoted one may be free now.
        if held.is_empty() {
            break;
        }
        let visits = slots.collect_among(&dominance, held);
        rounds.charge(visits, &workspace.planner, &dominance);
    }
    workspace.keep(slots, values);

    if options.check {
        check::dominance(function, &dominance)?;
    }
    if wants_remarks {
        remarks::kept(host, function, rounds.is_spent());
    }
    Ok(Changed::Instructions)
}
