//! Edits that passes share.

pub(crate) mod planned_phis;
pub(crate) mod redundant_phis;
