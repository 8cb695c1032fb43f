//! LLVM's regions with one entry and one exit.

use crate::llvm::ffi::{self, Sink};
use crate::llvm::host::Analyses;
use crate::llvm::{Block, Function, Host};

unsafe extern "C" {
    safe fn SsaEnclosures<'ir>(
        analyses: Analyses<'ir>,
        function: Function<'ir>,
        regions: Sink<'_, Enclosure<'ir>>,
        homes: Sink<'_, u32>,
    );
}

/// Blocks that are entered only at `entry`, and left only for `exit`. They need have no structure.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Enclosure<'ir> {
    pub entry: Block<'ir>,
    /// The whole function has none.
    pub exit: Option<Block<'ir>>,
    pub depth: u32,
}

impl<'ir> Host<'ir> {
    /// The enclosures in preorder, and for each block in turn the index of the smallest around it.
    pub(crate) fn enclosures(self, function: Function<'ir>) -> (Vec<Enclosure<'ir>>, Vec<u32>) {
        let mut homes = Vec::new();
        let all = ffi::collect(|regions| {
            homes = ffi::collect(|homes| SsaEnclosures(self.analyses, function, regions, homes));
        });
        (all, homes)
    }
}
