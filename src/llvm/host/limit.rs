//! Lets the passes make only so many changes in a module, so that a loss or a fault can be bisected.
//!
//! `-opt-bisect-limit` would stop LLVM's own later passes too, and so hide a loss.

use std::cell::{Cell, RefCell};

use crate::llvm::Host;

/// Why a loop that is refused here is left alone.
pub const OVER_LIMIT: &str = "SSA_LIMIT is reached";

pub struct Limit {
    most: u32,
    made: Cell<u32>,
    /// What the last change was.
    pub last: RefCell<Option<String>>,
}

impl Limit {
    pub fn new(most: u32) -> Self {
        Self { most, made: Cell::new(0), last: RefCell::default() }
    }

    pub fn made(&self) -> u32 {
        self.made.get()
    }

    pub fn is_reached(&self) -> bool {
        self.made() >= self.most
    }
}

impl Host<'_> {
    /// Whether one more change may be made. If so it counts as made, at the place that is named.
    pub(crate) fn may_change(self, place: impl FnOnce() -> String) -> bool {
        let Some(limit) = self.limit else { return true };
        let is_allowed = !limit.is_reached();
        if is_allowed {
            limit.made.update(|made| made + 1);
            limit.last.replace(Some(format!("{} on {}", self.pass_name(), place())));
        }
        is_allowed
    }
}
