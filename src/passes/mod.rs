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

/// What a pass changed, or the error with which the host is to stop.
pub type Outcome = Result<crate::llvm::Changed, String>;

/// Prints a report as JSON, on a line of its own.
fn print_json(report: &impl serde::Serialize) -> Outcome {
    let text = serde_json::to_string(report).map_err(|error| error.to_string())?;
    crate::llvm::print(&(text + "\n"));
    Ok(crate::llvm::Changed::Nothing)
}
