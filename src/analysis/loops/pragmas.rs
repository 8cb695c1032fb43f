//! Finds the loops for which the user has asked for a transformation, as with `#pragma unroll`.
//!
//! LLVM warns of each such request that it has not met. Whether it can meet one depends on the
//! loop's every detail: it cannot unroll a loop that it has vectorised, say. So the loop passes
//! leave these loops as they are. They do the same for those that the user has asked to skip.

use index_vec::{IndexVec, index_vec};

use crate::analysis::Dominance;
use crate::graph::{Loop, Loops};
use crate::llvm::Block;

/// Each tag that makes a request, with the least number at which it does. Those that only forbid
/// something are not here: a copy of the loop can keep them.
const REQUESTS: [(&str, u32); 10] = [
    ("llvm.loop.disable_nonforced", 1),
    ("llvm.loop.distribute.enable", 1),
    ("llvm.loop.interleave.count", 2),
    ("llvm.loop.unroll.count", 2),
    ("llvm.loop.unroll.enable", 1),
    ("llvm.loop.unroll.full", 1),
    ("llvm.loop.unroll_and_jam.count", 2),
    ("llvm.loop.unroll_and_jam.enable", 1),
    ("llvm.loop.vectorize.enable", 1),
    ("llvm.loop.vectorize.width", 2),
];

/// The tag of a loop that is to be skipped, and the attribute and annotation of such a function.
pub const SKIPPED_LOOP: &str = "ssa.skip";
pub const SKIPPED_FUNCTION: &str = "ssa-skip";

pub struct Pragmas {
    bonds: IndexVec<Loop, Option<&'static str>>,
}

impl Pragmas {
    pub fn new(dominance: &Dominance<'_>, loops: &Loops) -> Self {
        let cfg = dominance.cfg();
        let mut inside: IndexVec<Loop, _> = index_vec![None; loops.iter().count()];
        let mut around = inside.clone();
        for id in loops.iter() {
            let sources = dominance.graph().predecessors(loops.header(id)).iter();
            let mut latches = sources.filter(|&&from| loops.contains(id, from));
            around[id] = latches.find_map(|&latch| request(cfg.block(latch)));
            inside[id] = around[id].or(loops.parent(id).and_then(|parent| inside[parent]));
        }
        for id in loops.iter().rev() {
            if let Some(parent) = loops.parent(id) {
                around[parent] = around[parent].or(around[id]);
            }
        }
        Self { bonds: loops.iter().map(|id| inside[id].or(around[id])).collect() }
    }

    /// The request for this loop, for one inside it or for one around it, as a reason to leave it.
    pub fn bond(&self, id: Loop) -> Option<&'static str> {
        self.bonds[id]
    }
}

fn request(latch: Block<'_>) -> Option<&'static str> {
    let has_pragma = || REQUESTS.iter().any(|&(tag, least)| latch.loop_tag(tag) >= Some(least));
    let skip =
        latch.loop_tag(SKIPPED_LOOP).map(|_| "it is in or around a function that is skipped");
    skip.or_else(|| has_pragma().then_some("a pragma says what to do with it"))
}
