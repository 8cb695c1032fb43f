//! The one layer that touches LLVM: typed handles over its C API and over the C++ shim.
//!
//! A handle is a pointer that is valid for `'ir`, the time for which the host lends out the IR, or
//! until what it points to is erased. Every `unsafe` block here rests on that, and on the kind of
//! object that the handle's type names. Whoever erases an instruction drops its handles.

mod alias;
mod block;
mod builder;
mod call;
mod cfg;
mod debug;
mod declaration;
mod evolution;
mod ffi;
mod function;
mod host;
mod instruction;
mod integer;
mod library;
mod memory;
mod names;
#[cfg_attr(llvm = "19", path = "numbering_19.rs")]
mod numbering;
mod operation;
mod phi;
mod records;
pub(crate) mod registry;
mod round;
mod slot;
mod stack;
mod target;
mod terminator;
mod types;
mod value;
mod vector;
mod watch;

pub(crate) use alias::{MemoryLocation, Oracle};
pub use block::Block;
pub(crate) use builder::{Binary, Builder};
pub(crate) use call::Intrinsic;
pub use cfg::Cfg;
pub(crate) use debug::Binding;
pub use debug::Location;
pub(crate) use declaration::Callee;
pub(crate) use evolution::{Effects, Evolution, Formula, Progression, Trust};
pub use function::{Function, Module};
pub use host::{Changed, Host};
pub(crate) use host::{Remark, print};
pub use instruction::{Instruction, Opcode};
pub(crate) use integer::Promises;
pub use integer::{Relation, Sign};
pub(crate) use library::{Call, Library, Returns};
pub(crate) use memory::{Displacement, Global, Piece};
pub use names::Names;
pub use phi::Phi;
pub(crate) use records::{Record, RecordKind, Subject};
pub(crate) use slot::StackSlot;
pub(crate) use stack::{Operation, StackAccess};
pub(crate) use target::Target;
pub use types::Type;
pub use value::{Use, Value};
pub(crate) use watch::{Observer, ValueId, Watched};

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
            pub(super) fn from_nullable(raw: *mut $target) -> Option<Self> {
                std::ptr::NonNull::new(raw).map(|raw| Self(raw, std::marker::PhantomData))
            }

            pub(super) fn from_raw(raw: *mut $target) -> Self {
                Self::from_nullable(raw).expect(concat!("LLVM gave no ", stringify!($name)))
            }

            pub(super) fn raw(self) -> *mut $target {
                self.0.as_ptr()
            }
        }
    };
}
use handle;
