//! Fixed-width vectors and their lanes.

use crate::llvm::{Builder, Function, Instruction, Opcode, Type, Value};

unsafe extern "C" {
    safe fn SsaLaneCount(ty: Type<'_>) -> u32;
    safe fn SsaIsLaneWise(instruction: Instruction<'_>) -> bool;
    fn SsaWithLanes<'ir>(ty: Type<'ir>, lanes: u32) -> Type<'ir>;
    fn SsaWithLaneBits<'ir>(ty: Type<'ir>, bits: u32) -> Type<'ir>;
    fn SsaLaneBits(function: Function<'_>, ty: Type<'_>) -> u32;
    fn SsaShuffledLane(shuffle: Instruction<'_>, lane: u32) -> i32;
    fn SsaBuildNarrowed<'ir>(
        at: Instruction<'ir>,
        model: Instruction<'ir>,
        ty: Type<'ir>,
        operands: *const Value<'ir>,
    ) -> Instruction<'ir>;
    fn SsaBuildExtract<'ir>(at: Instruction<'ir>, vector: Value<'ir>, lane: u32) -> Value<'ir>;
    fn SsaBuildInsert<'ir>(
        at: Instruction<'ir>,
        vector: Value<'ir>,
        scalar: Value<'ir>,
        lane: u32,
    ) -> Value<'ir>;
    fn SsaBuildShuffle<'ir>(
        at: Instruction<'ir>,
        a: Value<'ir>,
        b: Value<'ir>,
        mask: *const i32,
        lanes: usize,
    ) -> Value<'ir>;
    fn SsaBuildSignExtend<'ir>(
        at: Instruction<'ir>,
        value: Value<'ir>,
        to: Type<'ir>,
    ) -> Value<'ir>;
    fn SsaBuildSignTest<'ir>(at: Instruction<'ir>, value: Value<'ir>) -> Value<'ir>;
    fn SsaBuildBlend<'ir>(
        at: Instruction<'ir>,
        mask: Value<'ir>,
        a: Value<'ir>,
        b: Value<'ir>,
    ) -> Option<Value<'ir>>;
}

impl Type<'_> {
    /// The number of its lanes, or 0 if it is no fixed-width vector.
    pub fn lanes(self) -> u32 {
        SsaLaneCount(self)
    }

    /// A vector of this one's elements, or for one lane the element itself.
    pub(crate) fn with_lanes(self, lanes: u32) -> Self {
        assert!(self.lanes() > 0 && lanes > 0);
        // SAFETY: its element is valid in a vector.
        unsafe { SsaWithLanes(self, lanes) }
    }

    /// The vector of some of this integer.
    pub(crate) fn vector_of(self, lanes: u32) -> Self {
        assert!(self.is_integer() && lanes > 1);
        // SAFETY: an integer is valid in a vector.
        unsafe { SsaWithLanes(self, lanes) }
    }

    /// A vector of as many integers.
    pub(crate) fn with_lane_bits(self, bits: u32) -> Self {
        assert!(self.lanes() > 0 && bits > 0);
        // SAFETY: the width is valid.
        unsafe { SsaWithLaneBits(self, bits) }
    }
}

impl<'ir> Function<'ir> {
    /// The size of one lane of a vector.
    pub(crate) fn lane_bits(self, ty: Type<'ir>) -> u32 {
        assert!(ty.lanes() > 0);
        // SAFETY: its element has a fixed size.
        unsafe { SsaLaneBits(self, ty) }
    }
}

impl Instruction<'_> {
    /// Whether each lane of its result comes from that lane of its vector operands alone.
    pub fn is_lane_wise(self) -> bool {
        SsaIsLaneWise(self)
    }

    /// Which lane of its two operands, taken end to end, a shuffle puts in `lane`.
    pub(crate) fn shuffled_lane(self, lane: u32) -> Option<u32> {
        assert!(self.opcode() == Opcode::ShuffleVector && lane < self.ty().lanes());
        // SAFETY: it is a shuffle with that lane.
        unsafe { SsaShuffledLane(self, lane) }.try_into().ok()
    }
}

/// These fold only constants, so a result that is an instruction is a new one.
impl<'ir> Builder<'ir> {
    /// A lane-wise operation on operands of another shape.
    pub fn reshaped(
        self,
        model: Instruction<'ir>,
        ty: Type<'ir>,
        operands: &[Value<'ir>],
    ) -> Instruction<'ir> {
        let fits = |operand: &Value<'ir>| [0, ty.lanes()].contains(&operand.ty().lanes());
        assert!(
            model.is_lane_wise()
                && operands.len() == model.operand_count()
                && operands.iter().all(fits)
        );
        // SAFETY: there are enough operands, with as many lanes as the result.
        unsafe { SsaBuildNarrowed(self.before, model, ty, operands.as_ptr()) }
    }

    pub fn extract(self, vector: Value<'ir>, lane: u32) -> Value<'ir> {
        assert!(lane < vector.ty().lanes());
        // SAFETY: the vector has that lane.
        unsafe { SsaBuildExtract(self.before, vector, lane) }
    }

    pub fn insert(self, vector: Value<'ir>, scalar: Value<'ir>, lane: u32) -> Value<'ir> {
        assert!(lane < vector.ty().lanes() && vector.ty().with_lanes(1) == scalar.ty());
        // SAFETY: the scalar fits that lane.
        unsafe { SsaBuildInsert(self.before, vector, scalar, lane) }
    }

    /// A lane of `None` is poison.
    pub fn shuffle(self, a: Value<'ir>, b: Value<'ir>, mask: &[Option<u32>]) -> Value<'ir> {
        assert!(a.ty() == b.ty() && mask.iter().flatten().all(|&lane| lane < 2 * a.ty().lanes()));
        let mask: Vec<i32> = mask.iter().map(|lane| lane.map_or(-1, u32::cast_signed)).collect();
        // SAFETY: the mask fits the operands.
        unsafe { SsaBuildShuffle(self.before, a, b, mask.as_ptr(), mask.len()) }
    }

    /// Turns a vector of `i1` into lanes of all ones or zeros.
    pub fn widen_mask(self, mask: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
        assert!(mask.ty() == to.with_lane_bits(1));
        // SAFETY: the lanes agree.
        unsafe { SsaBuildSignExtend(self.before, mask, to) }
    }

    /// The inverse of [`widen_mask`](Self::widen_mask).
    pub fn narrow_mask(self, mask: Value<'ir>) -> Value<'ir> {
        assert!(mask.ty().with_lanes(1).is_integer());
        // SAFETY: its lanes are integers.
        unsafe { SsaBuildSignTest(self.before, mask) }
    }

    /// A `select` on a widened mask as one bitwise operation, if a side is a constant that allows it.
    pub fn blend(
        self,
        mask: Value<'ir>,
        then: Value<'ir>,
        otherwise: Value<'ir>,
    ) -> Option<Value<'ir>> {
        let fits =
            mask.ty().with_lanes(1).is_integer() && [then.ty(), otherwise.ty()] == [mask.ty(); 2];
        // SAFETY: all three are integers of one shape.
        fits.then(|| unsafe { SsaBuildBlend(self.before, mask, then, otherwise) })?
    }
}
