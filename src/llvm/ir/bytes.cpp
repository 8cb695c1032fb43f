// Accesses of the stack as ranges of bytes, and how types lie in bytes.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include "../ffi.h"
#include "walk.h"

using namespace llvm;

namespace {

// These are in bytes.rs too.
enum class TypeClass : uint8_t {
  Integer,
  Float,
  Pointer,
  Sealed,
  Aggregate,
  Opaque
};

struct TypeForm {
  uint32_t Bytes, Lanes, LaneBytes;
  TypeClass Class;
  bool IsLossy;
};

struct TypeLeaf {
  Type *Ty;
  uint32_t Offset;
};

enum class ByteAction : uint8_t {
  Offset,
  Load,
  Store,
  Copy,
  Fill,
  LifetimeStart,
  LifetimeEnd
};

struct ByteAccess {
  Instruction *I;
  Value *To, *From;
  Type *Ty;
  AllocaInst *StoredBase;
  int64_t Number;
  TypeForm Form;
  ByteAction Action;
  bool IsVolatile, IsNonNull, HasOneUse;
};

constexpr uint64_t MaxBytes = 1 << 30;

inline TypeForm formOf(const DataLayout &DL, Type *Ty) {
  constexpr TypeForm Opaque{0, 1, 0, TypeClass::Opaque, false};
  if (Ty->isAggregateType()) {
    TypeSize Size = DL.getTypeStoreSize(Ty);
    if (Size.isScalable() || Size.getFixedValue() > MaxBytes)
      return Opaque;
    return {uint32_t(Size.getFixedValue()), 1, 0, TypeClass::Aggregate, false};
  }
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  Type *Lane = Vector ? Vector->getElementType() : Ty;
  TypeClass Class;
  if (Lane->isIntegerTy())
    Class = TypeClass::Integer;
  else if (Lane->isPointerTy())
    Class = DL.isNonIntegralPointerType(Lane) ? TypeClass::Sealed
                                              : TypeClass::Pointer;
  else if (Lane->isFloatingPointTy())
    Class = TypeClass::Float;
  else
    return Opaque;
  uint64_t LaneBits = DL.getTypeSizeInBits(Lane).getFixedValue();
  uint32_t Lanes = Vector ? Vector->getNumElements() : 1;
  if (LaneBits * Lanes > IntegerType::MAX_INT_BITS - 8)
    return Opaque;
  return {uint32_t(divideCeil(LaneBits * Lanes, 8)), Lanes,
          uint32_t(Lanes > 1 && LaneBits % 8 == 0 ? LaneBits / 8 : 0), Class,
          LaneBits % 8 != 0 || Lane->isX86_FP80Ty() || Lane->isPPC_FP128Ty()};
}

/// The alloca that an address is computed from, if that is near.
inline AllocaInst *baseOf(Value *Address) {
  for (unsigned Steps = 0; Steps < 64; ++Steps) {
    if (!isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst>(Address))
      break;
    Address = cast<Instruction>(Address)->getOperand(0);
  }
  return dyn_cast<AllocaInst>(Address);
}

inline Value *ifOnStack(Value *Address) {
  return baseOf(Address) ? Address : nullptr;
}

inline bool describeCall(IntrinsicInst &Call, ByteAccess &Access) {
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&Call)) {
    auto *Copy = dyn_cast<MemTransferInst>(Bulk);
    if (!Copy && !isa<MemSetInst>(Bulk))
      return false;
    auto *Length = dyn_cast<ConstantInt>(Bulk->getLength());
    Access.Action = Copy ? ByteAction::Copy : ByteAction::Fill;
    Access.To = ifOnStack(Bulk->getRawDest());
    Access.From = Copy ? ifOnStack(Copy->getRawSource()) : nullptr;
    Access.Number = Length ? Length->getLimitedValue(INT64_MAX) : -1;
    Access.IsVolatile = Bulk->isVolatile();
    return Access.To || Access.From;
  }
  if (!Call.isLifetimeStartOrEnd())
    return false;
  auto *Alloca = dyn_cast<AllocaInst>(Call.getArgOperand(ssa::MarkedOperand));
#if LLVM_VERSION_MAJOR < 22
  auto Size =
      Alloca ? Alloca->getAllocationSize(Call.getDataLayout()) : std::nullopt;
  if (!Size || cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue() <
                   Size->getKnownMinValue())
    return false;
#endif
  Access.Action = Call.getIntrinsicID() == Intrinsic::lifetime_start
                      ? ByteAction::LifetimeStart
                      : ByteAction::LifetimeEnd;
  Access.To = Alloca;
  return Alloca;
}

inline bool describeBytes(const DataLayout &DL, Instruction &I,
                          ByteAccess &Access) {
  auto Typed = [&](ByteAction Action, Type *Ty, bool IsVolatile) {
    Access = {&I,     {},         {},    Ty,   {}, 0, formOf(DL, Ty),
              Action, IsVolatile, false, false};
    Access.Number = Access.Form.Bytes;
  };
  switch (I.getOpcode()) {
  case Instruction::Load:
    if (!baseOf(I.getOperand(0)))
      return false;
    Typed(ByteAction::Load, I.getType(), cast<LoadInst>(I).isVolatile());
    Access.From = I.getOperand(0);
    Access.IsNonNull =
        I.getType()->isPointerTy() && I.hasMetadata(LLVMContext::MD_nonnull);
    return true;
  case Instruction::Store:
    if (!baseOf(I.getOperand(1)))
      return false;
    Typed(ByteAction::Store, I.getOperand(0)->getType(),
          cast<StoreInst>(I).isVolatile());
    Access.To = I.getOperand(1);
    Access.StoredBase = baseOf(I.getOperand(0));
    return true;
  case Instruction::GetElementPtr:
  case Instruction::AddrSpaceCast:
  case Instruction::BitCast:
    if (!baseOf(&I) || !I.getType()->isPointerTy())
      return false;
    Access = {};
    Access.I = &I;
    Access.From = I.getOperand(0);
    Access.HasOneUse = I.hasOneUse();
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
      APInt Offset(DL.getIndexTypeSizeInBits(I.getType()), 0);
      if (!GEP->accumulateConstantOffset(DL, Offset) ||
          !Offset.isSignedIntN(32))
        return false;
      Access.Number = Offset.getSExtValue();
    }
    return true;
  case Instruction::Call:
    Access = {};
    Access.I = &I;
    return isa<IntrinsicInst>(I) &&
           describeCall(cast<IntrinsicInst>(I), Access);
  default:
    return false;
  }
}

} // namespace

extern "C" {

bool SsaAsByteAccess(Instruction *I, ByteAccess *Access) {
  return describeBytes(I->getDataLayout(), *I, *Access);
}

size_t SsaByteAccesses(BasicBlock *BB, Instruction *After, ByteAccess *Out,
                       size_t Room) {
  const DataLayout &DL = BB->getModule()->getDataLayout();
  return ssa::describeSome(BB, After, Out, Room, [&](auto &I, auto &Access) {
    return describeBytes(DL, I, Access);
  });
}

void SsaFormOf(Module *M, Type *Ty, TypeForm *Form) {
  *Form = formOf(M->getDataLayout(), Ty);
}

bool SsaIsBigEndian(Module *M) { return M->getDataLayout().isBigEndian(); }

/// Its least size, or -1 if it is no plain alloca of a known one.
int64_t SsaStaticBytes(AllocaInst *Alloca, bool *IsScalable) {
  auto Size = Alloca->isStaticAlloca()
                  ? Alloca->getAllocationSize(Alloca->getDataLayout())
                  : std::nullopt;
  if (!Size || Size->getKnownMinValue() > MaxBytes)
    return -1;
  *IsScalable = Size->isScalable();
  return Size->getKnownMinValue();
}

/// False if that would take more than `Steps` steps.
bool SsaLeaves(Module *M, Type *Whole, uint64_t Steps, SsaSink<TypeLeaf> Sink) {
  const DataLayout &DL = M->getDataLayout();
  SmallVector<TypeLeaf> Pending{{Whole, 0}};
  while (!Pending.empty()) {
    auto [Ty, Offset] = Pending.pop_back_val();
    if (!Ty->isAggregateType()) {
      Sink({Ty, Offset});
      continue;
    }
    auto *Struct = dyn_cast<StructType>(Ty);
    uint64_t Count =
        Struct ? Struct->getNumElements() : Ty->getArrayNumElements();
    if (Count > Steps)
      return false;
    for (Steps -= Count; Count--;) {
      Type *Part = Ty->getContainedType(Struct ? Count : 0);
      uint64_t At = Struct ? DL.getStructLayout(Struct)->getElementOffset(Count)
                           : DL.getTypeAllocSize(Part) * Count;
      Pending.push_back({Part, uint32_t(Offset + At)});
    }
  }
  return true;
}

/// The part that starts at an offset and is no aggregate, if there is one.
Type *SsaLeafAt(Module *M, Type *Ty, uint32_t Offset) {
  SmallVector<unsigned> Path;
  return Ty->isScalableTy()
             ? nullptr
             : ssa::findLeaf(M->getDataLayout(), Ty, Offset, Path);
}

} // extern "C"
