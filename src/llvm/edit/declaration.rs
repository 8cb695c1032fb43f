//! Functions that a pass declares, calls of them, and marks for the tools that come after it.

use llvm_sys::LLVMValue;

use crate::llvm::ffi::Text;
use crate::llvm::{Builder, Function, Instruction, Type, Value, handle};

unsafe extern "C" {
    safe fn SsaSetConvergent(callee: Callee<'_>);
    safe fn SsaAdmitCalls(caller: Function<'_>, callee: Callee<'_>);
    safe fn SsaRegisterRegion(function: Function<'_>) -> u32;
    safe fn SsaSetNumber(instruction: Instruction<'_>, kind: Text<'_>, number: u32);
    fn SsaDeclare<'ir>(
        caller: Function<'ir>,
        name: Text<'_>,
        result: Option<Type<'ir>>,
        parameters: *const Type<'ir>,
        count: usize,
    ) -> Option<Callee<'ir>>;
    fn SsaBuildCall<'ir>(
        before: Instruction<'ir>,
        callee: Callee<'ir>,
        arguments: *const Value<'ir>,
        count: usize,
        name: Text<'_>,
    ) -> Value<'ir>;
}

handle! {
    /// A function, with or without a body.
    pub(crate) struct Callee(LLVMValue)
}

impl<'ir> Callee<'ir> {
    /// Finds or declares a function in the module of `caller`, unless the name is that of anything
    /// else. Without a `result` it returns `void`.
    pub fn declare(
        caller: Function<'ir>,
        name: &str,
        result: Option<Type<'ir>>,
        parameters: &[Type<'ir>],
    ) -> Option<Self> {
        // SAFETY: the pointer and the count are those of a slice.
        unsafe { SsaDeclare(caller, name.into(), result, parameters.as_ptr(), parameters.len()) }
    }

    pub fn body(self) -> Option<Function<'ir>> {
        Some(Function::from_raw(self.raw())).filter(|function| function.blocks().next().is_some())
    }

    pub fn convergent(self) -> Self {
        SsaSetConvergent(self);
        self
    }
}

impl<'ir> Builder<'ir> {
    /// The arguments must have the declared types.
    pub fn call(self, callee: Callee<'ir>, arguments: &[Value<'ir>], name: &str) -> Value<'ir> {
        // SAFETY: the pointer and the count are those of a slice.
        unsafe {
            SsaBuildCall(self.before, callee, arguments.as_ptr(), arguments.len(), name.into())
        }
    }
}

impl<'ir> Function<'ir> {
    /// Takes back what attributes promise of it, and of all that call it, but not of `callee`.
    pub(crate) fn admit_calls_of(self, callee: Callee<'ir>) {
        SsaAdmitCalls(self, callee);
    }

    /// Lists one more region of this function in `!ssa.regions`, and returns its index there.
    pub(crate) fn register_region(self) -> u32 {
        SsaRegisterRegion(self)
    }
}

impl Instruction<'_> {
    /// Attaches `!kind !{i32 number}`.
    pub(crate) fn set_number(self, kind: &str, number: u32) {
        SsaSetNumber(self, kind.into(), number);
    }
}
