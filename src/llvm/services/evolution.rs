//! ScalarEvolution.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::llvm::host::Analyses;
use crate::llvm::{Block, Function, Host, Instruction, Value, handle};

unsafe extern "C" {
    safe fn SsaEvolution<'ir>(analyses: Analyses<'ir>, header: Block<'ir>) -> Evolution<'ir>;
    safe fn SsaForgetAnalyses(analyses: Analyses<'_>, function: Function<'_>);
    safe fn SsaBackEdgeCount<'ir>(it: &Evolution<'ir>, at_most: bool) -> Option<Scev<'ir>>;
    safe fn SsaMaxTripCount(it: &Evolution<'_>) -> u32;
    safe fn SsaDifference<'ir>(
        it: &Evolution<'ir>,
        a: Scev<'ir>,
        b: Scev<'ir>,
    ) -> Option<Scev<'ir>>;
    safe fn SsaSmallConstant(scev: Scev<'_>, number: &mut i32) -> bool;
    safe fn SsaExpand<'ir>(
        it: &Evolution<'ir>,
        scev: Scev<'ir>,
        before: Instruction<'ir>,
    ) -> Value<'ir>;
    fn SsaTimes<'ir>(it: &Evolution<'ir>, scev: Scev<'ir>, factor: i64) -> Scev<'ir>;
    fn SsaAddRec<'ir>(
        it: &Evolution<'ir>,
        address: Value<'ir>,
        parts: &mut [Option<Scev<'ir>>; 2],
    ) -> bool;
}

handle! {
    /// A `SCEV`. It holds as long as the [`Evolution`] that made it.
    pub(crate) struct Scev(c_void)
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
pub(crate) struct AddRec<'ir> {
    pub start: Scev<'ir>,
    pub step: Scev<'ir>,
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
    pub fn add_rec(self, address: Value<'ir>) -> Option<AddRec<'ir>> {
        assert!(address.ty().is_pointer());
        let mut parts = [None; 2];
        // SAFETY: ScalarEvolution takes any pointer.
        unsafe { SsaAddRec(&self, address, &mut parts) }.then_some(())?;
        Some(AddRec { start: parts[0]?, step: parts[1]? })
    }

    /// How often the back edge is taken, if that can be computed before the loop in 64 bits.
    pub fn back_edge_count(self) -> Option<Scev<'ir>> {
        SsaBackEdgeCount(&self, false)
    }

    /// A bound on that, which leaves out the exits that only the data decide.
    pub fn max_back_edge_count(self) -> Option<Scev<'ir>> {
        SsaBackEdgeCount(&self, true)
    }

    pub fn max_trip_count(self) -> Option<u32> {
        Some(SsaMaxTripCount(&self)).filter(|&trips| trips > 0)
    }

    /// How many bytes `a` starts after `b`, if both derive from one pointer.
    pub fn gap(self, a: AddRec<'ir>, b: AddRec<'ir>) -> Option<Scev<'ir>> {
        SsaDifference(&self, a.start, b.start)
    }

    /// How many bytes a recurrence moves in some trips.
    pub fn advance(self, add_rec: AddRec<'ir>, trips: i64) -> Scev<'ir> {
        // SAFETY: a step is an integer.
        unsafe { SsaTimes(&self, add_rec.step, trips) }
    }

    /// Adds the instructions that compute an expression, before the end of the loop's preheader.
    pub fn expand(self, scev: Scev<'ir>, preheader: Block<'ir>) -> Value<'ir> {
        SsaExpand(&self, scev, preheader.terminator())
    }
}

impl Scev<'_> {
    /// Its value, if that is a constant of at most 32 bits.
    pub fn as_constant(self) -> Option<i64> {
        let mut number = 0;
        SsaSmallConstant(self, &mut number).then(|| number.into())
    }
}
