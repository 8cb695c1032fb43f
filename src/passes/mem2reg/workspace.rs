//! Memory that the pass keeps from one function to the next.
//!
//! Most functions are small, and the host's heap is full of the holes that erased instructions
//! leave. Allocating a list there costs more than filling it.

use crate::graph::recycle;
use crate::graph::ssa::Planner;
use crate::llvm::Value;
use crate::transform::promotion::Slots;

/// The memory for a function with more accesses than this is released with it.
const MAX_KEPT_ACCESSES: usize = 1 << 14;

/// Nothing in it bears on the outcome, and it holds no handle between functions.
#[derive(Default)]
pub struct Workspace {
    pub(super) slots: Slots<'static>,
    pub(super) planner: Planner,
    pub(super) values: Vec<Value<'static>>,
}

impl Workspace {
    /// Takes back the lists that held handles of one function.
    pub(super) fn keep(&mut self, slots: Slots<'_>, values: Vec<Value<'_>>) {
        if slots.accesses.raw.capacity() > MAX_KEPT_ACCESSES {
            self.planner = Planner::default();
        } else {
            (self.slots, self.values) = (slots.recycle(), recycle(values));
        }
    }
}
