//! ScalarEvolution.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::llvm::host::Analyses;
use crate::llvm::{Block, Function, Host, Instruction, Value, handle};

unsafe extern "C" {
    safe fn SsaEvolution<'ir>(analyses: Analyses<'ir>, header: Block<'ir>) -> Evolution<'ir>;
    safe fn SsaForgetAnalyses(analyses: Analyses<'_>, function: Function<'_>);
    safe fn SsaBackEdgeCount<'ir>(it: &Evolution<'ir>, at_most: bool) -> Option<Formula<'ir>>;
    safe fn SsaMaxTripCount(it: &Evolution<'_>) -> u32;
    safe fn SsaDifference<'ir>(
        it: &Evolution<'ir>,
        a: Formula<'ir>,
        b: Formula<'ir>,
    ) -> Option<Formula<'ir>>;
    safe fn SsaSmallConstant(formula: Formula<'_>, number: &mut i32) -> bool;
    safe fn SsaExpand<'ir>(
        it: &Evolution<'ir>,
        formula: Formula<'ir>,
        before: Instruction<'ir>,
    ) -> Value<'ir>;
    fn SsaTimes<'ir>(it: &Evolution<'ir>, formula: Formula<'ir>, factor: i64) -> Formula<'ir>;
    fn SsaProgression<'ir>(
        it: &Evolution<'ir>,
        address: Value<'ir>,
        parts: &mut [Option<Formula<'ir>>; 2],
    ) -> bool;
}

handle! {
    /// A `SCEV`. It holds as long as the [`Evolution`] that made it.
    pub(crate) struct Formula(c_void)
}

/// ScalarEvolution's view of one loop. It holds until the function's control flow changes.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Evolution<'ir> {
    analysis: *mut c_void,
    subject: *mut c_void,
    ir: PhantomData<&'ir ()>,
}

/// An address that is `start + trip * step`. Both can be computed before the loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Progression<'ir> {
    pub start: Formula<'ir>,
    pub step: Formula<'ir>,
}

impl<'ir> Host<'ir> {
    pub(crate) fn evolution(self, header: Block<'ir>) -> Evolution<'ir> {
        let evolution = SsaEvolution(self.analyses, header);
        assert!(!evolution.subject.is_null(), "the block is in a loop");
        evolution
    }

    /// Drops the host's analyses of a function whose control flow has changed.
    pub(crate) fn forget_analyses(self, function: Function<'ir>) {
        SsaForgetAnalyses(self.analyses, function);
    }
}

impl<'ir> Evolution<'ir> {
    pub fn progression(self, address: Value<'ir>) -> Option<Progression<'ir>> {
        assert!(address.ty().is_pointer());
        let mut parts = [None; 2];
        // SAFETY: ScalarEvolution takes any pointer.
        unsafe { SsaProgression(&self, address, &mut parts) }.then_some(())?;
        Some(Progression { start: parts[0]?, step: parts[1]? })
    }

    /// How often the back edge is taken, if that can be computed before the loop in 64 bits.
    pub fn back_edge_count(self) -> Option<Formula<'ir>> {
        SsaBackEdgeCount(&self, false)
    }

    /// A bound on that, which leaves out the exits that only the data decide.
    pub fn max_back_edge_count(self) -> Option<Formula<'ir>> {
        SsaBackEdgeCount(&self, true)
    }

    pub fn max_trip_count(self) -> Option<u32> {
        Some(SsaMaxTripCount(&self)).filter(|&trips| trips > 0)
    }

    /// How many bytes `a` starts after `b`, if both derive from one pointer.
    pub fn gap(self, a: Progression<'ir>, b: Progression<'ir>) -> Option<Formula<'ir>> {
        SsaDifference(&self, a.start, b.start)
    }

    /// How many bytes a progression moves in some trips.
    pub fn advance(self, progression: Progression<'ir>, trips: i64) -> Formula<'ir> {
        // SAFETY: a step is an integer.
        unsafe { SsaTimes(&self, progression.step, trips) }
    }

    /// Adds the instructions that compute a formula, before the end of the loop's preheader.
    pub fn expand(self, formula: Formula<'ir>, preheader: Block<'ir>) -> Value<'ir> {
        SsaExpand(&self, formula, preheader.terminator())
    }
}

impl Formula<'_> {
    /// Its value, if that is a constant of at most 32 bits.
    pub fn as_constant(self) -> Option<i64> {
        let mut number = 0;
        SsaSmallConstant(self, &mut number).then(|| number.into())
    }
}
