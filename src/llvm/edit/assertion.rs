//! Tests that trap, and what they need to compare values and to watch `errno`.

use crate::llvm::ffi::Text;
use crate::llvm::{Builder, Instruction, Value};

unsafe extern "C" {
    safe fn SsaBuildErrnoAddress<'ir>(at: Instruction<'ir>) -> Option<Value<'ir>>;
    fn SsaBuildTrapUnless(at: Instruction<'_>, test: Value<'_>, message: Text<'_>);
    fn SsaBuildSameValue<'ir>(at: Instruction<'ir>, a: Value<'ir>, b: Value<'ir>) -> Value<'ir>;
}

impl<'ir> Builder<'ir> {
    /// Splits the block, and goes on to the second half only if `test` holds. On Linux for x86-64
    /// and AArch64, the trap first writes the message to standard error.
    pub fn trap_unless(self, test: Value<'ir>, message: &str) {
        assert!(test.ty() == self.integer_type(1));
        // SAFETY: the test is a condition.
        unsafe { SsaBuildTrapUnless(self.before, test, message.into()) }
    }

    /// Whether two values of any type have the same bits, or are both NaN. It is never poison.
    pub fn same_value(self, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        assert!(a.ty() == b.ty() && a.ty().fits_in_memory());
        // SAFETY: the types agree, and can be frozen.
        unsafe { SsaBuildSameValue(self.before, a, b) }
    }

    /// Nothing on other systems than Linux.
    pub fn errno_address(self) -> Option<Value<'ir>> {
        SsaBuildErrnoAddress(self.before)
    }
}
