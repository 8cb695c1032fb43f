//! Pure operations: comparing, simplifying and copying them.

use crate::llvm::ffi::Text;
use crate::llvm::{Instruction, Opcode, Value, semantics};

/// The intrinsics for which a back end calls a function of the maths library that may set `errno`.
const LIBRARY_INTRINSICS: &str = "acos asin atan atan2 cos cosh exp exp2 exp10 ldexp log log2 log10 pow sin sincos sinh tan tanh";

unsafe extern "C" {
    safe fn SsaIsPure(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsCommutative(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsSameOperation(a: Instruction<'_>, b: Instruction<'_>) -> bool;
    safe fn SsaPromisesNoMore(instruction: Instruction<'_>, than: Instruction<'_>) -> bool;
    safe fn SsaIntersectAnnotations(instruction: Instruction<'_>, with: Instruction<'_>);
    safe fn SsaCopyFlags(instruction: Instruction<'_>, from: Instruction<'_>);
    safe fn SsaOpcodeName(instruction: Instruction<'_>) -> Text<'static>;
    safe fn SsaPredicateName(instruction: Instruction<'_>) -> Text<'static>;
    safe fn SsaAllowsReassociation(instruction: Instruction<'_>) -> bool;
    safe fn SsaMayRoundFreely(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsStrictFP(instruction: Instruction<'_>) -> bool;
    safe fn SsaCalleeExcludesFloats(instruction: Instruction<'_>) -> bool;
    safe fn SsaHasNaNLane(value: Value<'_>) -> bool;
    safe fn SsaIsComputedConstant(value: Value<'_>) -> bool;
    safe fn SsaDropPoisonAnnotations(instruction: Instruction<'_>);
    safe fn SsaIsDisjoint(instruction: Instruction<'_>) -> bool;
    safe fn SsaSalvageDebugInfo(instruction: Instruction<'_>);
    fn SsaFoldLoad<'ir>(load: Instruction<'ir>, address: Value<'ir>) -> Option<Value<'ir>>;
    fn SsaIsSpeculatable(model: Instruction<'_>, operands: *const Option<Value<'_>>) -> bool;
    fn SsaSimplify<'ir>(
        model: Instruction<'ir>,
        operands: *const Value<'ir>,
        at: Instruction<'ir>,
    ) -> Option<Value<'ir>>;
    fn SsaSpeculate<'ir>(
        model: Instruction<'ir>,
        operands: *const Value<'ir>,
        before: Instruction<'ir>,
    ) -> Instruction<'ir>;
}

impl<'ir> Instruction<'ir> {
    /// Whether its result depends on its operands alone and it has no effect, other than that a
    /// division may trap. A `freeze` is not: two of one operand may differ.
    pub fn is_pure(self) -> bool {
        SsaIsPure(self)
    }

    pub(crate) fn is_compare(self) -> bool {
        matches!(self.opcode(), Opcode::ICmp | Opcode::FCmp)
    }

    /// Whether it has one use and no debug record, so that it can be changed to suit that use.
    pub(crate) fn serves_one_use(self) -> bool {
        self.has_use_count(1) && self.debug_users().into_iter().next().is_none()
    }

    /// Whether its first two operands may be swapped.
    pub fn is_commutative(self) -> bool {
        SsaIsCommutative(self)
    }

    pub(crate) fn allows_reassociation(self) -> bool {
        SsaAllowsReassociation(self)
    }

    /// Whether fast-math flags or `!fpmath` allow it more than one result.
    pub(crate) fn may_round_freely(self) -> bool {
        SsaMayRoundFreely(self)
    }

    /// Whether it is a call that may depend on the rounding mode, whatever it says of memory.
    pub(crate) fn is_strict_fp(self) -> bool {
        SsaIsStrictFP(self)
    }

    /// Whether it calls a function that is declared with `nofpclass`, which no call can take back.
    pub(crate) fn callee_excludes_floats(self) -> bool {
        SsaCalleeExcludesFloats(self)
    }

    /// Whether it is pure to LLVM, but becomes a call that sets `errno` for some operands.
    fn becomes_library_call(self) -> bool {
        let is_listed = |name| LIBRARY_INTRINSICS.split(' ').any(|text| text.as_bytes() == name);
        self.opcode() == Opcode::FRem || semantics::intrinsic_name(self).is_some_and(is_listed)
    }

    /// Whether the two differ at most in their operands' values, their flags and their metadata.
    pub fn is_same_operation(self, other: Self) -> bool {
        SsaIsSameOperation(self, other)
    }

    /// Whether `other`, the same operation, has all the flags, attributes and metadata of this.
    pub fn promises_no_more_than(self, other: Self) -> bool {
        SsaPromisesNoMore(self, other)
    }

    /// Drops the flags, attributes and metadata that `other` lacks, so that this can stand in for it.
    pub(crate) fn intersect_annotations(self, other: Self) {
        SsaIntersectAnnotations(self, other);
    }

    /// Drops the flags, attributes and metadata that may make its result poison.
    pub(crate) fn drop_poison_annotations(self) {
        SsaDropPoisonAnnotations(self);
    }

    /// Whether it is an `or` that promises to be a sum.
    pub(crate) fn is_disjoint(self) -> bool {
        SsaIsDisjoint(self)
    }

    /// Takes the flags, metadata and location of the same kind of instruction.
    pub(crate) fn copy_flags_from(self, other: Self) {
        SsaCopyFlags(self, other);
    }

    /// Its opcode as LLVM prints it, with the predicate if it compares.
    pub fn mnemonic(self) -> String {
        let (opcode, predicate) = (SsaOpcodeName(self), SsaPredicateName(self));
        format!("{} {}", opcode.to_lossy_string(), predicate.to_lossy_string()).trim_end().into()
    }

    fn check_operands(self, operands: &[Value<'ir>]) {
        let types = operands.iter().map(|operand| operand.ty());
        assert!(types.eq(self.operands().map(Value::ty)));
    }

    /// An existing value that this pure operation would give on other operands, just before `at`.
    /// Where the machine could give other bits, as for a NaN or `llvm.fmuladd`, there is none.
    pub(crate) fn simplify_with(self, operands: &[Value<'ir>], at: Self) -> Option<Value<'ir>> {
        assert!(self.is_pure());
        self.check_operands(operands);
        // SAFETY: the operands fit the operation.
        let simpler = unsafe { SsaSimplify(self, operands.as_ptr(), at) };
        simpler.filter(|&value| !SsaHasNaNLane(value))
    }

    /// What this load would read from another address, if that is in a constant.
    pub(crate) fn fold_load_from(self, address: Value<'ir>) -> Option<Value<'ir>> {
        assert!(self.opcode() == Opcode::Load && address.ty() == self.operand(0).ty());
        // SAFETY: it is a load.
        unsafe { SsaFoldLoad(self, address) }
    }

    /// Whether this pure operation can neither trap nor set `errno` on other operands, some of which
    /// are unknown.
    pub(crate) fn is_speculatable_with(self, operands: &[Option<Value<'ir>>]) -> bool {
        assert!(self.is_pure() && operands.len() == self.operand_count());
        // SAFETY: there are enough operands.
        !self.becomes_library_call() && unsafe { SsaIsSpeculatable(self, operands.as_ptr()) }
    }

    /// Whether it is pure, and harmless whatever its operands that are not constants may be.
    pub(crate) fn is_speculatable(self) -> bool {
        let constants =
            || self.operands().map(|operand| Some(operand).filter(|value| !value.is_local()));
        self.is_pure() && self.is_speculatable_with(&Vec::from_iter(constants()))
    }

    /// Copies this operation or load, with other operands, to a place where it may not have run.
    pub(crate) fn speculate_with(self, operands: &[Value<'ir>], before: Self) -> Self {
        self.check_operands(operands);
        // SAFETY: the operands fit the operation.
        unsafe { SsaSpeculate(self, operands.as_ptr(), before) }
    }

    /// Lets debug records compute its value from its operands, ahead of its erasure.
    pub(crate) fn salvage_debug_info(self) {
        SsaSalvageDebugInfo(self);
    }
}

impl Value<'_> {
    /// Whether it is a constant expression that may take instructions to evaluate.
    pub(crate) fn is_computed_constant(self) -> bool {
        SsaIsComputedConstant(self)
    }
}
