//! Finds the loops for which the user has asked for a transformation, as with `#pragma unroll`.
//!
//! LLVM warns of each such request that it has not met. Whether it can meet one depends on the
//! loop's every detail: it cannot unroll a loop that it has vectorised, say. So the loop passes
//! leave these loops as they are.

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

pub struct Pragmas {
    is_bound: IndexVec<Loop, bool>,
}

impl Pragmas {
    pub fn new(dominance: &Dominance<'_>, loops: &Loops) -> Self {
        let cfg = dominance.cfg();
        let (mut inside, mut around) =
            (index_vec![false; loops.iter().count()], index_vec![false; loops.iter().count()]);
        for id in loops.iter() {
            let mut sources = dominance.graph().predecessors(loops.header(id)).iter();
            around[id] =
                sources.any(|&from| loops.contains(id, from) && makes_request(cfg.block(from)));
            inside[id] = around[id] || loops.parent(id).is_some_and(|parent| inside[parent]);
        }
        for id in loops.iter().rev() {
            if let Some(parent) = loops.parent(id) {
                around[parent] |= around[id];
            }
        }
        Self { is_bound: loops.iter().map(|id| inside[id] || around[id]).collect() }
    }

    /// Whether there is a request for this loop, for one inside it or for one around it.
    pub fn bind(&self, id: Loop) -> bool {
        self.is_bound[id]
    }
}

fn makes_request(latch: Block<'_>) -> bool {
    REQUESTS.iter().any(|&(tag, least)| latch.loop_tag(tag) >= Some(least))
}
