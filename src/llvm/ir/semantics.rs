//! What an interpreter has to know of types, constants and instructions.
//!
//! A scalable type is taken at its least size.

use llvm_sys::LLVMOpcode;
use llvm_sys::core::*;

use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{ConstantKind, Instruction, Module, Opcode, Shape, Type, Value};

unsafe extern "C" {
    safe fn SsaHighByteIsFirst(module: Module<'_>) -> bool;
    safe fn SsaLeastBits(module: Module<'_>, ty: Type<'_>) -> u64;
    safe fn SsaLiteralBits(value: Value<'_>, sink: Sink<'_, bool>);
    safe fn SsaOffsetOfExpression(module: Module<'_>, value: Value<'_>, offset: &mut i64) -> u32;
    safe fn SsaVisibleEffectOf(instruction: Instruction<'_>) -> Effect;
    safe fn SsaMayWriteThrough(instruction: Instruction<'_>, index: u32) -> bool;
    safe fn SsaMustBePerformed(instruction: Instruction<'_>) -> bool;
    safe fn SsaIntrinsicName(instruction: Instruction<'_>) -> Text<'static>;
    fn SsaMaskOfShuffle(shuffle: Value<'_>, sink: Sink<'_, i32>);
}

/// What an instruction may do to the memory that its function can reach.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim constructs these")]
pub enum Effect {
    None,
    Reads,
    Writes,
}

pub fn is_big_endian(module: Module<'_>) -> bool {
    SsaHighByteIsFirst(module)
}

/// Zero for a type without a size.
pub fn bit_size<'ir>(module: Module<'ir>, ty: Type<'ir>) -> u64 {
    SsaLeastBits(module, ty)
}

/// The number of its fields, elements or lanes.
pub fn element_count(ty: Type<'_>) -> u64 {
    match ty.shape() {
        Shape::Scalar => 0,
        Shape::Struct => ty.field_count().into(),
        // SAFETY: it is an array.
        Shape::Array => unsafe { LLVMGetArrayLength2(ty.raw()) },
        // SAFETY: it is a vector.
        Shape::Vector => unsafe { LLVMGetVectorSize(ty.raw()) }.into(),
    }
}

/// The bits of a constant integer or float, lowest first. Other values have none.
pub fn literal_bits(value: Value<'_>) -> Vec<bool> {
    ffi::collect(|sink| SsaLiteralBits(value, sink))
}

pub fn is_zero(value: Value<'_>) -> bool {
    // SAFETY: the value is live.
    unsafe { LLVMIsNull(value.raw()) != 0 }
}

/// The parts of a constant struct, array or vector, unless it is an expression.
pub fn elements(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    if !value.is_constant() || value.ty().shape() == Shape::Scalar {
        return None;
    }
    // SAFETY: it is a constant of a type that has elements.
    let element = |index| unsafe { LLVMGetAggregateElement(value.raw(), index as u32) };
    (0..element_count(value.ty())).map(element).map(Value::from_nullable).collect()
}

/// What it does, if it is a constant expression that casts or that moves lanes.
pub fn constant_opcode(value: Value<'_>) -> Option<Opcode> {
    if value.constant_kind() != Some(ConstantKind::Expression) {
        return None;
    }
    // SAFETY: it is a constant expression.
    Some(match unsafe { LLVMGetConstOpcode(value.raw()) } {
        LLVMOpcode::LLVMAddrSpaceCast => Opcode::AddrSpaceCast,
        LLVMOpcode::LLVMBitCast => Opcode::BitCast,
        LLVMOpcode::LLVMExtractElement => Opcode::ExtractElement,
        LLVMOpcode::LLVMInsertElement => Opcode::InsertElement,
        LLVMOpcode::LLVMIntToPtr => Opcode::IntToPtr,
        LLVMOpcode::LLVMPtrToInt => Opcode::PtrToInt,
        LLVMOpcode::LLVMShuffleVector => Opcode::ShuffleVector,
        LLVMOpcode::LLVMTrunc => Opcode::Trunc,
        _ => return None,
    })
}

/// What a GEP with constant indices adds, and the width in which it does so.
pub fn constant_offset<'ir>(module: Module<'ir>, value: Value<'ir>) -> Option<(i64, u32)> {
    let mut offset = 0;
    let bits = SsaOffsetOfExpression(module, value, &mut offset);
    (bits > 0).then_some((offset, bits))
}

pub fn effect(instruction: Instruction<'_>) -> Effect {
    SsaVisibleEffectOf(instruction)
}

/// Whether it may change what one of its operands points to.
pub fn may_write_through(instruction: Instruction<'_>, operand: usize) -> bool {
    SsaMayWriteThrough(instruction, operand as u32)
}

pub fn is_volatile(instruction: Instruction<'_>) -> bool {
    SsaMustBePerformed(instruction)
}

/// The name of the intrinsic that it calls, without `llvm.` and without types.
pub fn intrinsic_name(instruction: Instruction<'_>) -> Option<&'static [u8]> {
    SsaIntrinsicName(instruction).bytes().strip_prefix(b"llvm.")
}

/// The indices of an `extractvalue` or an `insertvalue`.
pub fn field_path(instruction: Instruction<'_>) -> Vec<u32> {
    assert!(matches!(instruction.opcode(), Opcode::ExtractValue | Opcode::InsertValue));
    let raw = instruction.raw();
    // SAFETY: it has that many indices, and at least one.
    unsafe { std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize) }
        .to_vec()
}

/// The lane that a `shufflevector` takes for each of its own, unless that is poison.
pub fn shuffle_mask(shuffle: Value<'_>) -> Vec<Option<usize>> {
    let opcode = shuffle.as_instruction().map(Instruction::opcode).or(constant_opcode(shuffle));
    assert!(opcode == Some(Opcode::ShuffleVector));
    // SAFETY: it is a shuffle.
    let lanes = ffi::collect(|sink| unsafe { SsaMaskOfShuffle(shuffle, sink) });
    lanes.into_iter().map(|lane| lane.try_into().ok()).collect()
}
