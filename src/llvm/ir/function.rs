//! Functions and modules.

use std::iter::successors;

use llvm_sys::core::*;
use llvm_sys::{LLVMModule, LLVMValue};

use crate::llvm::{Block, Instruction, Type, Value, handle};

unsafe extern "C" {
    safe fn SsaOptimizesForSize(function: Function<'_>) -> bool;
    safe fn SsaHasProfile(function: Function<'_>) -> bool;
    safe fn SsaIsUnsplitCoroutine(function: Function<'_>) -> bool;
    safe fn SsaIgnoresSignedZeros(function: Function<'_>) -> bool;
}

handle! {
    /// A module.
    pub struct Module(LLVMModule)
}

handle! {
    /// A function with a body.
    pub struct Function(LLVMValue)
}

handle! {
    /// The function or declaration with which a module ended at some time.
    pub(crate) struct ModuleEnd(LLVMValue)
}

impl ModuleEnd<'_> {
    /// Takes back the declarations that were added since. Nothing may use them.
    pub fn erase_later_declarations(self) {
        // SAFETY: the functions after this one are unused declarations, to which there is no handle.
        unsafe {
            while let Some(later) = Value::from_nullable(LLVMGetNextFunction(self.raw())) {
                assert!(later.uses().next().is_none() && LLVMIsDeclaration(later.raw()) != 0);
                LLVMDeleteFunction(later.raw());
            }
        }
    }
}

impl<'ir> Module<'ir> {
    /// Borrows an inkwell module for as long as any handle into it is in use. No pipeline can
    /// then erase what a handle points to, and the module cannot be dropped. inkwell's own values
    /// borrow nothing: erasing through one ends our handles to it, just as it does inkwell's.
    ///
    /// ```no_run
    /// # fn example(mut module: inkwell::module::Module<'_>) -> Result<(), ssa::Error> {
    /// let function = ssa::llvm::Module::new(&mut module).functions().next().unwrap();
    /// let first = function.instructions().next().unwrap();
    /// println!("{:?}", first.opcode());
    /// ssa::Pipeline::new("ssa-mem2reg").run(&module)?;
    /// # Ok(()) }
    /// ```
    ///
    /// A pipeline may erase any instruction, so no handle outlives its start:
    ///
    /// ```compile_fail,E0502
    /// # fn example(mut module: inkwell::module::Module<'_>) -> Result<(), ssa::Error> {
    /// let function = ssa::llvm::Module::new(&mut module).functions().next().unwrap();
    /// let first = function.instructions().next().unwrap();
    /// ssa::Pipeline::new("ssa-mem2reg").run(&module)?;
    /// println!("{:?}", first.opcode());
    /// # Ok(()) }
    /// ```
    ///
    /// Nor does an analysis:
    ///
    /// ```compile_fail,E0502
    /// # fn example(mut module: inkwell::module::Module<'_>) -> Result<(), ssa::Error> {
    /// let ranges = ssa::analysis::ranges::Ranges::of_module(ssa::llvm::Module::new(&mut module));
    /// ssa::Pipeline::new("globaldce").run(&module)?;
    /// println!("{}", ranges.functions().len());
    /// # Ok(()) }
    /// ```
    ///
    /// Nor does a handle outlive its module:
    ///
    /// ```compile_fail,E0505
    /// # fn example(mut module: inkwell::module::Module<'_>) {
    /// let function = ssa::llvm::Module::new(&mut module).functions().next().unwrap();
    /// drop(module);
    /// println!("{}", function.blocks().count());
    /// # }
    /// ```
    ///
    /// The edits that erase are private:
    ///
    /// ```compile_fail,E0624
    /// fn erase(instruction: ssa::llvm::Instruction<'_>) {
    ///     instruction.erase();
    /// }
    /// ```
    pub fn new(module: &'ir mut inkwell::module::Module<'_>) -> Self {
        Self::from_raw(module.as_mut_ptr())
    }

    /// The functions that it defines.
    pub fn functions(self) -> impl Iterator<Item = Function<'ir>> {
        // SAFETY: the module is live.
        let first = Function::from_nullable(unsafe { LLVMGetFirstFunction(self.raw()) });
        successors(Function::first_with_body(first), |this| this.next())
    }
}

impl<'ir> Function<'ir> {
    fn first_with_body(start: Option<Self>) -> Option<Self> {
        // SAFETY: the function is live.
        let next = |this: &Self| Self::from_nullable(unsafe { LLVMGetNextFunction(this.raw()) });
        successors(start, next).find(|function| function.blocks().next().is_some())
    }

    /// The next function that its module defines.
    pub fn next(self) -> Option<Self> {
        // SAFETY: the function is live.
        Self::first_with_body(Self::from_nullable(unsafe { LLVMGetNextFunction(self.raw()) }))
    }

    /// Its address.
    pub fn value(self) -> Value<'ir> {
        Value::from_raw(self.raw())
    }

    /// The module that holds it.
    pub fn module(self) -> Module<'ir> {
        // SAFETY: the function is live.
        Module::from_raw(unsafe { LLVMGetGlobalParent(self.raw()) })
    }

    pub(crate) fn last_in_module(self) -> ModuleEnd<'ir> {
        // SAFETY: the module is live.
        ModuleEnd::from_raw(unsafe { LLVMGetLastFunction(self.module().raw()) })
    }

    pub(crate) fn has_personality(self) -> bool {
        // SAFETY: the function is live.
        unsafe { LLVMHasPersonalityFn(self.raw()) != 0 }
    }

    /// Its arguments.
    pub fn arguments(self) -> impl Iterator<Item = Value<'ir>> {
        // SAFETY: the function is live.
        let count = unsafe { LLVMCountParams(self.raw()) };
        // SAFETY: the index is in range.
        (0..count).map(move |index| Value::from_raw(unsafe { LLVMGetParam(self.raw(), index) }))
    }

    /// The type of its result.
    pub fn return_type(self) -> Type<'ir> {
        // SAFETY: the function is live, and its value type is a function type.
        Type::from_raw(unsafe { LLVMGetReturnType(LLVMGlobalGetValueType(self.raw())) })
    }

    pub(crate) fn signature(self) -> Type<'ir> {
        // SAFETY: the function is live.
        Type::from_raw(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    /// Its first block.
    pub fn entry(self) -> Block<'ir> {
        // SAFETY: the function is live.
        Block::from_raw(unsafe { LLVMGetFirstBasicBlock(self.raw()) })
    }

    /// Its blocks, as they are laid out.
    pub fn blocks(self) -> impl Iterator<Item = Block<'ir>> {
        // SAFETY: the function is live.
        let first = Block::from_nullable(unsafe { LLVMGetFirstBasicBlock(self.raw()) });
        successors(first, |this| this.next())
    }

    /// Its instructions, as they are laid out.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'ir>> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Whether it is marked `optsize` or `minsize`.
    pub fn optimizes_for_size(self) -> bool {
        SsaOptimizesForSize(self)
    }

    /// Whether it has an attribute that is written in quotes.
    pub(crate) fn has_string_attribute(self, name: &str) -> bool {
        let (index, length) = (llvm_sys::LLVMAttributeFunctionIndex, name.len() as u32);
        // SAFETY: the function is live, and the name is as long as is said.
        !unsafe { LLVMGetStringAttributeAtIndex(self.raw(), index, name.as_ptr().cast(), length) }
            .is_null()
    }

    /// Whether it has one of LLVM's own attributes, named as in `.ll` files.
    pub(crate) fn has_attribute(self, name: &str) -> bool {
        // SAFETY: the function is live, and the name is as long as is said.
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            let index = llvm_sys::LLVMAttributeFunctionIndex;
            kind != 0 && !LLVMGetEnumAttributeAtIndex(self.raw(), index, kind).is_null()
        }
    }

    /// Whether a sanitizer checks its every access, or tags the address.
    pub(crate) fn checks_accesses(self) -> bool {
        const SANITIZERS: [&str; 6] = [
            "sanitize_address",
            "sanitize_hwaddress",
            "sanitize_memory",
            "sanitize_memtag",
            "sanitize_thread",
            "sanitize_type",
        ];
        SANITIZERS.iter().any(|name| self.has_attribute(name))
    }

    pub(crate) fn has_profile(self) -> bool {
        SsaHasProfile(self)
    }

    pub(crate) fn is_unsplit_coroutine(self) -> bool {
        SsaIsUnsplitCoroutine(self)
    }

    pub(crate) fn ignores_signed_zeros(self) -> bool {
        SsaIgnoresSignedZeros(self)
    }

    pub(crate) fn integer_type(self, bits: u32) -> Type<'ir> {
        self.value().ty().integer_beside(bits)
    }

    /// The least number of bits that a value of a sized type takes up in memory.
    pub(crate) fn allocation_bits(self, ty: Type<'ir>) -> u64 {
        self.module().allocation_size(ty).saturating_mul(8)
    }
}
