//! Typed handles to LLVM's IR. Start at [`Module::new`].
//!
//! This is the one layer that touches LLVM, through its C API and through the C++ shim. Each file
//! of the shim stands beside the Rust file that declares its functions.
//!
//! A handle is a pointer that is valid for `'ir`, the time for which the IR is lent out, or until
//! what it points to is erased. Every `unsafe` block here rests on that, and on the kind of object
//! that the handle's type names. Nothing public erases anything. Within the crate, whoever erases
//! an instruction drops its handles.

mod edit;
mod ffi;
pub(crate) mod host;
mod ir;
mod services;

pub(crate) use edit::builder::{Binary, Builder, FloatTest};
pub(crate) use edit::counters::Counters;
pub(crate) use edit::declaration::Callee;
pub(crate) use edit::parts::{End, Site};
pub(crate) use edit::slot::StackSlot;
pub(crate) use host::alias::MemoryLocation;
pub(crate) use host::remark::Remark;
pub(crate) use host::watch::{Observer, ValueId, Watched};
pub(crate) use host::{Changed, Host, Unit};
pub use ir::block::Block;
pub(crate) use ir::bytes::{Action, ByteAccess, Class, Form, Leaf};
pub(crate) use ir::call::{Call, Intrinsic};
pub(crate) use ir::cfg::Cfg;
pub(crate) use ir::constant::{ConstantKind, Global};
pub(crate) use ir::debug::{Binding, Location};
pub use ir::function::{Function, Module};
pub use ir::instruction::{Instruction, Opcode};
pub(crate) use ir::integer::NoWrapFlags;
pub use ir::integer::{Relation, Sign};
pub use ir::names::Names;
pub use ir::phi::Phi;
pub(crate) use ir::placement::Placement;
pub(crate) use ir::records::{Record, RecordKind, Subject};
pub(crate) use ir::semantics;
pub(crate) use ir::source::{Member, SourceType, demangle_cxx};
pub(crate) use ir::stack::{Operation, StackAccess};
pub(crate) use ir::types::Shape;
pub use ir::types::Type;
pub use ir::value::{Use, Value};
pub(crate) use services::aliases::{Effects, Touch, Trust};
pub(crate) use services::library::{ArgumentFacts, Library, Memory};
pub(crate) use services::regions::Enclosure;
pub(crate) use services::target::Target;

/// Defines a handle around a pointer of the C API or of the shim.
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident($target:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        $visibility struct $name<'ir>(
            std::ptr::NonNull<$target>,
            std::marker::PhantomData<&'ir ()>,
        );

        #[allow(dead_code, reason = "not every handle needs every conversion")]
        impl $name<'_> {
            pub(in crate::llvm) fn from_nullable(raw: *mut $target) -> Option<Self> {
                std::ptr::NonNull::new(raw).map(|raw| Self(raw, std::marker::PhantomData))
            }

            pub(in crate::llvm) fn from_raw(raw: *mut $target) -> Self {
                Self::from_nullable(raw).expect(concat!("LLVM gave no ", stringify!($name)))
            }

            pub(in crate::llvm) fn raw(self) -> *mut $target {
                self.0.as_ptr()
            }
        }
    };
}
use handle;
