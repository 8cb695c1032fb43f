//! Speaks of IR as its programmer would, as far as symbols and debug info allow.
//!
//! [`functions`] demangles names, [`places`] finds the user's own line, and [`variables`] spells what an
//! access touches. None of it may decide what a pass does, but for the names that a user asks to skip.

pub mod functions;
pub mod places;
pub mod variables;
