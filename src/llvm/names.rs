//! Values as they are written in `.ll` files.

use std::cell::OnceCell;
use std::iter::once;

use rustc_hash::FxHashMap;

use super::ffi::{self, Sink, Text};
use super::{Function, Instruction, Value};

unsafe extern "C" {
    safe fn SsaPrintOperand(value: Value<'_>, sink: Sink<'_, Text<'_>>);
}

/// Spells the values of one function. LLVM would number the function anew for each unnamed one.
pub struct Names<'ir> {
    function: Function<'ir>,
    numbers: OnceCell<FxHashMap<Value<'ir>, usize>>,
}

impl<'ir> Names<'ir> {
    /// Names for `function`, which must not change while they are in use.
    pub fn new(function: Function<'ir>) -> Self {
        Self { function, numbers: OnceCell::new() }
    }

    /// `%name`, `%7`, `@global` or a constant, without a type and with odd bytes escaped.
    pub fn of(&self, value: Value<'ir>) -> String {
        let numbers = (!value.has_name()).then(|| self.numbers.get_or_init(|| self.number()));
        match numbers.and_then(|numbers| numbers.get(&value)) {
            Some(number) => format!("%{number}"),
            None => ffi::string(|sink| SsaPrintOperand(value, sink)),
        }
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
}
