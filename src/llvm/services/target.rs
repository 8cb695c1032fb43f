//! The target's costs and registers.

use std::ffi::c_void;

use crate::llvm::host::Analyses;
use crate::llvm::{Function, Host, Instruction, Type, handle};

unsafe extern "C" {
    safe fn SsaTarget<'ir>(analyses: Analyses<'ir>, function: Function<'ir>) -> Target<'ir>;
    safe fn SsaThroughputCost(target: Target<'_>, instruction: Instruction<'_>, lanes: u32) -> u32;
    safe fn SsaSpliceCost(target: Target<'_>, element: Type<'_>, lanes: u32) -> u32;
    safe fn SsaIsTypeLegal(target: Target<'_>, ty: Type<'_>) -> bool;
    safe fn SsaLatency(target: Target<'_>, instruction: Instruction<'_>) -> u32;
    safe fn SsaHasMaskedLoad(target: Target<'_>, element: Type<'_>) -> bool;
    safe fn SsaVectorBits(target: Target<'_>) -> u32;
    safe fn SsaRegisterCount(target: Target<'_>, is_vector: bool) -> u32;
}

handle! {
    /// A `TargetTransformInfo`.
    pub(crate) struct Target(c_void)
}

impl<'ir> Host<'ir> {
    pub(crate) fn target(self, function: Function<'ir>) -> Target<'ir> {
        SsaTarget(self.analyses, function)
    }
}

impl<'ir> Target<'ir> {
    /// The reciprocal throughput of an instruction, as it is or widened to several lanes.
    pub fn throughput_cost(self, instruction: Instruction<'ir>, lanes: u32) -> u32 {
        SsaThroughputCost(self, instruction, lanes)
    }

    /// The cost of shifting one lane from a vector into the next, as a vectorised phi does.
    pub fn splice_cost(self, element: Type<'ir>, lanes: u32) -> u32 {
        assert!(lanes > 1);
        SsaSpliceCost(self, element, lanes)
    }

    pub fn latency(self, instruction: Instruction<'ir>) -> u32 {
        SsaLatency(self, instruction)
    }

    /// Whether it has registers for this type.
    pub fn is_legal(self, ty: Type<'ir>) -> bool {
        SsaIsTypeLegal(self, ty)
    }

    /// Whether it can load some lanes of a vector of these, and leave the others untouched.
    pub fn has_masked_load(self, element: Type<'ir>) -> bool {
        SsaHasMaskedLoad(self, element)
    }

    pub fn vector_bits(self) -> u32 {
        SsaVectorBits(self)
    }

    pub fn register_count(self, is_vector: bool) -> u32 {
        SsaRegisterCount(self, is_vector)
    }
}
