//! What debug info and symbols say about the source: places, types and names.

use std::iter::successors;
use std::path::PathBuf;

use llvm_sys::LLVMOpaqueMetadata;

use super::debug::{Expression, SourceVariable};
use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Binding, Block, Function, Location, Module, Value, handle};

unsafe extern "C" {
    safe fn SsaFrameFields<'ir>(location: Location<'ir>) -> Frame<'ir>;
    safe fn SsaLoopStart<'ir>(latch: Block<'ir>) -> Option<Location<'ir>>;
    safe fn SsaVariableFields<'ir>(
        variable: SourceVariable<'ir>,
        by: Expression<'ir>,
    ) -> Member<'ir>;
    safe fn SsaGlobalFields<'ir>(global: Value<'ir>) -> Member<'ir>;
    safe fn SsaSourceTypeFields<'ir>(ty: SourceType<'ir>) -> TypeFields<'ir>;
    safe fn SsaMembers<'ir>(ty: SourceType<'ir>, sink: Sink<'_, *const Member<'ir>>);
    safe fn SsaDemangle(name: Text<'_>, with_parameters: bool, sink: Sink<'_, Text<'_>>);
    safe fn SsaAnnotated<'ir>(module: Module<'ir>, text: Text<'_>, sink: Sink<'_, Value<'ir>>);
    safe fn SsaAddStringAttribute(function: Function<'_>, name: Text<'_>);
    safe fn SsaModuleName<'ir>(module: Module<'ir>) -> Text<'ir>;
}

handle! {
    /// A `DIType` that is neither qualified nor another's name.
    pub(crate) struct SourceType(LLVMOpaqueMetadata)
}

/// A place in a function of the source.
#[repr(C)]
pub(crate) struct Frame<'ir> {
    directory: Text<'ir>,
    file: Text<'ir>,
    name: Text<'ir>,
    linkage_name: Text<'ir>,
    pub line: u32,
    pub column: u32,
    pub inlined_at: Option<Location<'ir>>,
}

/// A variable, or a part of one that starts so many bits in.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Member<'ir> {
    name: Text<'ir>,
    pub ty: Option<SourceType<'ir>>,
    pub offset: u64,
}

#[repr(C)]
pub(crate) struct TypeFields<'ir> {
    origin: Text<'ir>,
    /// What an array holds, or a pointer points to.
    pub element: Option<SourceType<'ir>>,
    pub bits: u64,
    pub is_array: bool,
    pub is_reference: bool,
}

impl<'ir> Location<'ir> {
    pub fn frame(self) -> Frame<'ir> {
        SsaFrameFields(self)
    }

    /// Itself, and then each call through which it was inlined.
    pub fn and_callers(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |inner| inner.frame().inlined_at)
    }
}

impl Frame<'_> {
    /// As the compiler was told it.
    pub fn file(&self) -> String {
        self.file.to_lossy_string()
    }

    pub fn path(&self) -> PathBuf {
        PathBuf::from(self.directory.to_lossy_string()).join(self.file())
    }

    /// The linkage name of its function, if debug info has that, and else the plain name.
    pub fn symbol(&self) -> String {
        if self.linkage_name.bytes().is_empty() { self.name } else { self.linkage_name }
            .to_lossy_string()
    }
}

impl Member<'_> {
    pub fn name(&self) -> String {
        self.name.to_lossy_string()
    }
}

impl TypeFields<'_> {
    /// The outermost namespace or type around it, or else its own name.
    pub fn origin(&self) -> String {
        self.origin.to_lossy_string()
    }
}

impl<'ir> SourceType<'ir> {
    pub fn fields(self) -> TypeFields<'ir> {
        SsaSourceTypeFields(self)
    }

    pub fn members(self) -> Vec<Member<'ir>> {
        let mut members = Vec::new();
        // SAFETY: the shim passes the address of a member that lives during the call.
        let mut keep = |member: *const Member<'ir>| members.push(unsafe { *member });
        SsaMembers(self, Sink::new(&mut keep));
        members
    }
}

impl<'ir> Binding<'ir> {
    /// Its variable, with the offset of the fragment. It has no type if the record computes it.
    pub fn as_member(self) -> Member<'ir> {
        SsaVariableFields(self.variable, self.expression)
    }
}

impl<'ir> Value<'ir> {
    /// The variable of the source that a global is.
    pub(crate) fn as_source_global(self) -> Option<Member<'ir>> {
        Some(SsaGlobalFields(self)).filter(|global| global.ty.is_some())
    }
}

impl<'ir> Block<'ir> {
    /// Where the front end says that the loop starts whose latch this is.
    pub(crate) fn loop_start(self) -> Option<Location<'ir>> {
        SsaLoopStart(self)
    }
}

impl Function<'_> {
    pub(crate) fn add_string_attribute(self, name: &str) {
        SsaAddStringAttribute(self, name.into());
    }
}

impl<'ir> Module<'ir> {
    /// The globals that have `__attribute__((annotate(text)))`.
    pub(crate) fn annotated(self, text: &str) -> Vec<Value<'ir>> {
        ffi::collect(|sink| SsaAnnotated(self, text.into(), sink))
    }

    pub(crate) fn name(self) -> String {
        SsaModuleName(self).to_lossy_string()
    }
}

/// Nothing unless it is a symbol of C++.
pub(crate) fn demangle_cxx(symbol: &str, with_parameters: bool) -> Option<String> {
    let text = ffi::string(|sink| SsaDemangle(symbol.into(), with_parameters, sink));
    Some(text).filter(|text| !text.is_empty())
}
