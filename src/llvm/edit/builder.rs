//! New instructions, copies of blocks, and tags on loops.

use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Block, Instruction, Sign, Type, Value};

unsafe extern "C" {
    fn SsaBuildBinary<'ir>(
        at: Instruction<'ir>,
        op: Binary,
        simplify: bool,
        a: Value<'ir>,
        b: Value<'ir>,
    ) -> Value<'ir>;
    fn SsaBuildSelect<'ir>(
        at: Instruction<'ir>,
        test: Value<'ir>,
        a: Value<'ir>,
        b: Value<'ir>,
    ) -> Value<'ir>;
    fn SsaBuildResize<'ir>(
        at: Instruction<'ir>,
        value: Value<'ir>,
        to: Type<'ir>,
        is_signed: bool,
    ) -> Value<'ir>;
    fn SsaBuildField<'ir>(
        at: Instruction<'ir>,
        of: Value<'ir>,
        index: u32,
        name: Text<'_>,
    ) -> Value<'ir>;
    fn SsaBuildFloatTest<'ir>(at: Instruction<'ir>, test: FloatTest, of: Value<'ir>) -> Value<'ir>;
    fn SsaBuildMagnitude<'ir>(at: Instruction<'ir>, of: Value<'ir>) -> Value<'ir>;
    fn SsaCopyBlocks<'ir>(blocks: *const Block<'ir>, count: usize, sink: Sink<'_, Block<'ir>>);
    safe fn SsaBuildFreeze<'ir>(at: Instruction<'ir>, value: Value<'ir>) -> Value<'ir>;
    safe fn SsaMoveBefore(instruction: Instruction<'_>, before: Instruction<'_>);
    safe fn SsaHasAddressTaken(block: Block<'_>) -> bool;
    safe fn SsaLoopTag(latch: Block<'_>, name: Text<'_>) -> i64;
    safe fn SsaAddLoopTag(latch: Block<'_>, name: Text<'_>, number: i64);
}

/// Operations on two integers of one type, all wrapping, and unsigned unless they say so.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Divide,
    Remainder,
    AtLeast,
    AtLeastSigned,
    Above,
    Equal,
    NotEqual,
    /// Adds bytes to a pointer.
    Offset,
}

/// What a floating-point value may be asked. A NaN passes no test.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum FloatTest {
    Number,
    BelowLargest,
    /// Above the least normal number, and below the largest.
    Ordinary,
    Zero,
}

/// Adds instructions before one place. A result may be a value that exists already.
#[derive(Clone, Copy)]
pub(crate) struct Builder<'ir> {
    pub before: Instruction<'ir>,
}

impl<'ir> Builder<'ir> {
    pub fn binary(self, operation: Binary, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.build(operation, true, a, b)
    }

    /// Folds only constants. Simplifying would look at every input of a phi, each time.
    pub fn plain(self, operation: Binary, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        self.build(operation, false, a, b)
    }

    fn build(self, operation: Binary, simplify: bool, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        let fits = if operation == Binary::Offset { a.ty().is_pointer() } else { a.ty() == b.ty() };
        assert!(fits && b.ty().is_integer());
        // SAFETY: the types fit the operation.
        unsafe { SsaBuildBinary(self.before, operation, simplify, a, b) }
    }

    /// An operation whose second operand is a number.
    pub fn with_number(self, operation: Binary, a: Value<'ir>, number: u64) -> Value<'ir> {
        self.binary(operation, a, a.ty().integer(number))
    }

    pub fn select(self, test: Value<'ir>, then: Value<'ir>, otherwise: Value<'ir>) -> Value<'ir> {
        assert!(test.ty() == self.integer_type(1) && then.ty() == otherwise.ty());
        // SAFETY: the types fit a select.
        unsafe { SsaBuildSelect(self.before, test, then, otherwise) }
    }

    pub fn test_float(self, test: FloatTest, value: Value<'ir>) -> Value<'ir> {
        assert!(value.ty().is_float());
        // SAFETY: it is a float.
        unsafe { SsaBuildFloatTest(self.before, test, value) }
    }

    pub fn magnitude(self, value: Value<'ir>) -> Value<'ir> {
        assert!(value.ty().is_float());
        // SAFETY: it is a float.
        unsafe { SsaBuildMagnitude(self.before, value) }
    }

    pub fn freeze(self, value: Value<'ir>) -> Value<'ir> {
        SsaBuildFreeze(self.before, value)
    }

    /// A pointer or an unsigned integer, as an integer of some width.
    pub fn resize(self, value: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
        self.convert(value, to, Sign::Unsigned)
    }

    /// The same, for an integer under either reading.
    pub fn convert(self, value: Value<'ir>, to: Type<'ir>, sign: Sign) -> Value<'ir> {
        assert!(to.is_integer() && (value.ty().is_integer() || value.ty().is_pointer()));
        // SAFETY: the types fit the cast.
        unsafe { SsaBuildResize(self.before, value, to, sign == Sign::Signed) }
    }

    /// A field of a struct.
    pub fn field(self, of: Value<'ir>, index: u32, name: &str) -> Value<'ir> {
        assert!(index < of.ty().field_count());
        // SAFETY: the field exists.
        unsafe { SsaBuildField(self.before, of, index, name.into()) }
    }

    pub fn integer_type(self, bits: u32) -> Type<'ir> {
        self.before.ty().integer_beside(bits)
    }
}

impl Instruction<'_> {
    /// Its debug records stay where they are.
    pub(crate) fn move_before(self, place: Self) {
        SsaMoveBefore(self, place);
    }
}

impl<'ir> Block<'ir> {
    /// Copies blocks to the end of their function. The copies refer to each other as the originals
    /// do, and have loop ids and alias scopes of their own. Nothing else changes, not even the phis
    /// of the blocks that they lead to.
    pub(crate) fn copy_all(blocks: &[Self]) -> Vec<Self> {
        // SAFETY: the pointer and the count are those of a slice.
        ffi::collect(|sink| unsafe { SsaCopyBlocks(blocks.as_ptr(), blocks.len(), sink) })
    }

    /// Whether a `blockaddress` names it.
    pub fn has_address_taken(self) -> bool {
        SsaHasAddressTaken(self)
    }

    /// A tag in the metadata of the loop whose latch this is. One without a number counts as 1.
    pub(crate) fn loop_tag(self, name: &str) -> Option<u32> {
        SsaLoopTag(self, name.into()).try_into().ok()
    }

    pub(crate) fn add_loop_tag(self, name: &str) {
        SsaAddLoopTag(self, name.into(), -1);
    }

    pub(crate) fn add_numbered_loop_tag(self, name: &str, number: u32) {
        SsaAddLoopTag(self, name.into(), number.into());
    }
}
