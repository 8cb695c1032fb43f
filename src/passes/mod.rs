//! The passes. None imports another: `dot` is no pass, but writes files for those that draw.

pub mod annotate_cf;
pub mod demote;
mod dot;
pub mod dsg;
pub mod edge_dominance;
pub mod mem2reg;
pub mod phi_fold;
pub mod phi_simplify;
pub mod phi_translate;
pub mod print_ranges;
pub mod range_assert;
pub mod range_fold;
pub mod regions;
pub mod repair;
pub mod reuse;
pub mod scalarize;
pub mod sigma_forms;
pub mod split_edges;
pub mod stats;
pub mod structurize;
pub mod unroll_cost;
pub mod version_regions;

use crate::llvm::{self, Changed, Function, Host, Remark};

/// What a pass changed, or the error with which the host is to stop.
pub type Outcome = Result<Changed, String>;

/// Prints a report as JSON, on a line of its own.
fn print_json(report: &impl serde::Serialize) -> Outcome {
    let text = serde_json::to_string(report).map_err(|error| error.to_string())?;
    llvm::print(&(text + "\n"));
    Ok(Changed::Nothing)
}

/// Whether the function is a coroutine that is not split yet, which then gets a missed remark.
///
/// Its frame may be gone once it has suspended. `coro-split` takes for granted that no value is
/// read on the way out from there, so a pass that adds phis or stores on edges has to wait.
fn spares_coroutine<'ir>(host: Host<'ir>, function: Function<'ir>) -> bool {
    if function.is_unsplit_coroutine() {
        let message = "left as it is: it is a coroutine that is not split yet".to_owned();
        host.remark(Remark::missed("Coroutine", function.entry().terminator(), message));
    }
    function.is_unsplit_coroutine()
}
