//! Instructions that take values apart and put them together, and accesses of some of the bytes
//! that another one moves. Only constants are folded, so an operand may be a phi that lacks inputs.

use crate::llvm::{Builder, Instruction, Intrinsic, Opcode, Shape, Type, Value};

unsafe extern "C" {
    fn SsaBuildReinterpret<'ir>(at: Instruction<'ir>, of: Value<'ir>, to: Type<'ir>) -> Value<'ir>;
    fn SsaBuildSplat<'ir>(at: Instruction<'ir>, byte: Value<'ir>, bytes: u32) -> Value<'ir>;
    fn SsaBuildPlainSelect<'ir>(
        at: Instruction<'ir>,
        test: Value<'ir>,
        a: Value<'ir>,
        b: Value<'ir>,
    ) -> Value<'ir>;
    fn SsaBuildLeaf<'ir>(at: Instruction<'ir>, whole: Value<'ir>, offset: u32) -> Value<'ir>;
    fn SsaBuildWithLeaf<'ir>(
        at: Instruction<'ir>,
        whole: Value<'ir>,
        leaf: Value<'ir>,
        offset: u32,
    ) -> Value<'ir>;
    fn SsaBuildAddress<'ir>(at: Instruction<'ir>, site: &Site<'ir>) -> Value<'ir>;
    fn SsaLoadPart<'ir>(
        model: Instruction<'ir>,
        offset: u32,
        ty: Type<'ir>,
        from: &Site<'ir>,
    ) -> Value<'ir>;
    fn SsaStorePart(model: Instruction<'_>, offset: u32, value: Value<'_>, to: &Site<'_>);
    fn SsaBlankPart(model: Instruction<'_>, bytes: u32, to: &Site<'_>);
    fn SsaRepeatPart<'ir>(model: Instruction<'ir>, offset: u32, bytes: u32) -> Instruction<'ir>;
    fn SsaRedirect(access: Instruction<'_>, is_target: bool, site: &Site<'_>);
    fn SsaAlignmentOf(access: Instruction<'_>, is_target: bool) -> u32;
    fn SsaAllocatePart<'ir>(whole: Instruction<'ir>, offset: u32, bytes: u32) -> Instruction<'ir>;
}

/// A place in an object, some bytes from an address whose alignment is known.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Site<'ir> {
    base: Value<'ir>,
    offset: u32,
    alignment: u32,
}

/// Which address of an access is meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Source,
    Target,
}

impl<'ir> Site<'ir> {
    pub fn of_alloca(alloca: Instruction<'ir>) -> Self {
        assert!(alloca.opcode() == Opcode::Alloca);
        // SAFETY: it has an alignment.
        Self { base: alloca.value(), offset: 0, alignment: unsafe { SsaAlignmentOf(alloca, true) } }
    }

    /// Where a load, a store, a copy or a fill reads or writes.
    pub fn of_access(access: Instruction<'ir>, end: End) -> Self {
        let base = access.address().unwrap_or_else(|| {
            assert!(access.moves_bytes());
            access.operand(usize::from(end == End::Source))
        });
        assert!(base.ty().is_pointer());
        // SAFETY: it has that address.
        Self { base, offset: 0, alignment: unsafe { SsaAlignmentOf(access, end == End::Target) } }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    pub fn alignment(self) -> u32 {
        1 << (self.alignment | self.offset).trailing_zeros()
    }
}

impl<'ir> Builder<'ir> {
    /// The bits of a value as another type, cut or extended with zeros. Neither is an aggregate.
    pub fn reinterpret(self, value: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
        let is_plain = |ty: Type<'ir>| matches!(ty.shape(), Shape::Scalar | Shape::Vector);
        if value.ty() == to {
            return value;
        }
        assert!(is_plain(value.ty()) && is_plain(to));
        // SAFETY: both types are made of bits.
        unsafe { SsaBuildReinterpret(self.before, value, to) }
    }

    /// The integer of so many bytes, each of which is `byte`.
    pub fn splat(self, byte: Value<'ir>, bytes: u32) -> Value<'ir> {
        assert!(byte.ty().integer_width() == Some(8) && bytes > 0);
        // SAFETY: it is a byte.
        unsafe { SsaBuildSplat(self.before, byte, bytes) }
    }

    pub fn plain_select(self, test: Value<'ir>, then: Value<'ir>, other: Value<'ir>) -> Value<'ir> {
        assert!(test.ty().integer_width() == Some(1) && then.ty() == other.ty());
        // SAFETY: the types fit a select.
        unsafe { SsaBuildPlainSelect(self.before, test, then, other) }
    }

    /// The leaf of an aggregate that starts at an offset.
    pub fn leaf(self, whole: Value<'ir>, offset: u32) -> Value<'ir> {
        debug_assert!(self.leaf_type(whole, offset).is_some());
        // SAFETY: it has that leaf.
        unsafe { SsaBuildLeaf(self.before, whole, offset) }
    }

    pub fn with_leaf(self, whole: Value<'ir>, leaf: Value<'ir>, offset: u32) -> Value<'ir> {
        debug_assert!(self.leaf_type(whole, offset) == Some(leaf.ty()));
        // SAFETY: it has such a leaf.
        unsafe { SsaBuildWithLeaf(self.before, whole, leaf, offset) }
    }

    pub fn address(self, site: Site<'ir>) -> Value<'ir> {
        // SAFETY: a site has a pointer.
        unsafe { SsaBuildAddress(self.before, &site) }
    }

    fn leaf_type(self, whole: Value<'ir>, offset: u32) -> Option<Type<'ir>> {
        self.before.block().function().module().leaf_at(whole.ty(), offset)
    }
}

/// The parts stand just before the access, and take over its alias tags. `offset` is where they
/// start among its bytes.
impl<'ir> Instruction<'ir> {
    pub(crate) fn load_part(self, offset: u32, ty: Type<'ir>, from: Site<'ir>) -> Value<'ir> {
        // SAFETY: a site has a pointer.
        unsafe { SsaLoadPart(self, offset, ty, &from) }
    }

    pub(crate) fn store_part(self, offset: u32, value: Value<'ir>, to: Site<'ir>) {
        // SAFETY: a site has a pointer.
        unsafe { SsaStorePart(self, offset, value, &to) }
    }

    /// Writes `undef`.
    pub(crate) fn blank_part(self, bytes: u32, to: Site<'ir>) {
        assert!(bytes > 0);
        // SAFETY: a site has a pointer.
        unsafe { SsaBlankPart(self, bytes, &to) }
    }

    /// A shorter copy or fill, which has yet to be redirected.
    pub(crate) fn repeat_part(self, offset: u32, bytes: u32) -> Self {
        assert!(self.moves_bytes());
        // SAFETY: it is a copy or a fill.
        unsafe { SsaRepeatPart(self, offset, bytes) }
    }

    /// Changes an address of what [`Site::of_access`] takes, or the alloca of a lifetime marker.
    pub(crate) fn redirect(self, end: End, site: Site<'ir>) {
        // SAFETY: it is such an instruction.
        unsafe { SsaRedirect(self, end == End::Target, &site) }
    }

    /// A new alloca for some of the bytes of this one, whose name it takes.
    pub(crate) fn allocate_part(self, offset: u32, bytes: u32) -> Self {
        assert!(self.opcode() == Opcode::Alloca);
        // SAFETY: it is an alloca.
        unsafe { SsaAllocatePart(self, offset, bytes) }
    }

    fn moves_bytes(self) -> bool {
        matches!(self.intrinsic(), Some(Intrinsic::CopyMemory | Intrinsic::SetMemory))
    }
}
