//! Values as they are written in `.ll` files.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::iter::once;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Function, Host, Instruction, Location, Module, RecordKind, Value};

unsafe extern "C" {
    safe fn SsaNumberGlobals(module: Module<'_>) -> NonNull<c_void>;
    fn SsaDisposeGlobalNumbers(numbers: NonNull<c_void>);
    fn SsaPrintOperand(
        value: Value<'_>,
        numbers: Option<NonNull<c_void>>,
        sink: Sink<'_, Text<'_>>,
    );
}

/// The numbers of a module's unnamed globals. LLVM would count them anew for each one.
struct GlobalNumbers(NonNull<c_void>);

impl Drop for GlobalNumbers {
    fn drop(&mut self) {
        // SAFETY: this owns it.
        unsafe { SsaDisposeGlobalNumbers(self.0) }
    }
}

impl<'ir> Host<'ir> {
    /// Like [`Names::new`], but counts the module's unnamed globals once for all its functions.
    pub(crate) fn names(self, function: Function<'ir>) -> Names<'ir> {
        Names { host: Some(self), ..Names::new(function) }
    }
}

/// Spells the values of one function. LLVM would number the function anew for each unnamed one.
pub struct Names<'ir> {
    function: Function<'ir>,
    host: Option<Host<'ir>>,
    numbers: OnceCell<FxHashMap<Value<'ir>, usize>>,
}

impl<'ir> Names<'ir> {
    /// Names for `function`, which must not change while they are in use.
    pub fn new(function: Function<'ir>) -> Self {
        Self { function, host: None, numbers: OnceCell::new() }
    }

    /// `%name`, `%7`, `@global` or a constant, without a type and with odd bytes escaped.
    pub fn of(&self, value: Value<'ir>) -> String {
        let numbers = (!value.has_name() && !value.is_global())
            .then(|| self.numbers.get_or_init(|| self.number()));
        match numbers.and_then(|numbers| numbers.get(&value)) {
            Some(number) => format!("%{number}"),
            None => self.spell(value),
        }
    }

    fn spell(&self, value: Value<'ir>) -> String {
        // SAFETY: the numbers, if there are any, are those of the value's module.
        let print = |numbers| ffi::string(|sink| unsafe { SsaPrintOperand(value, numbers, sink) });
        let Some(host) = self.host.filter(|_| !value.has_name() && !value.is_local()) else {
            return print(None);
        };
        let module = self.function.module();
        let numbers = host.once_for_module(module, || GlobalNumbers(SsaNumberGlobals(module)));
        // A global that is newer than the numbers has none.
        Some(print(Some(numbers.0)))
            .filter(|text| !text.contains("<badref>"))
            .unwrap_or_else(|| print(None))
    }

    /// The name of the function.
    pub fn function(&self) -> String {
        self.of(self.function.value())
    }

    fn number(&self) -> FxHashMap<Value<'ir>, usize> {
        let body = self.function.blocks().flat_map(|block| {
            once(block.value()).chain(block.instructions().map(Instruction::value))
        });
        let values = self.function.arguments().chain(body);
        values.filter(|value| !value.has_name() && !value.ty().is_void()).zip(0..).collect()
    }

    /// The name of an alloca, and if debug info has them, its name and declaration in the source.
    pub(crate) fn of_variable(&self, alloca: Instruction<'ir>) -> (String, Option<Location<'ir>>) {
        let declaration =
            alloca.debug_users().into_iter().find(|user| user.kind() != RecordKind::Value);
        match declaration.map(|record| record.binding()) {
            Some(binding) => {
                (format!("'{}'", binding.variable_name()), Some(binding.declaration()))
            }
            None => (self.of(alloca.value()), None),
        }
    }
}
