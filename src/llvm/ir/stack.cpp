// Accesses of allocas. Through the C API each would take six calls to read.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include "walk.h"

using namespace llvm;
using ssa::MarkedOperand;

namespace {

/// `Operation` in stack.rs.
enum class Operation : uint8_t { Load, Store, LifetimeStart, LifetimeEnd };

/// `StackAccess` in stack.rs.
struct StackAccess {
  Instruction *I;
  AllocaInst *Alloca;
  Operation Op;
  bool IsVolatile;
  bool HasAllocatedType;
  bool HasMetadata;
  bool StoresAlloca;
};

/// A GEP counts as a cast.
inline bool isAllocaOrCast(Value *V) {
  if (isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  return isa<AllocaInst>(V);
}

inline bool describe(Instruction &I, StackAccess &Access) {
  auto Fill = [&](Value *Address, Operation Op, bool IsVolatile, Value *Moved) {
    auto *Alloca = dyn_cast<AllocaInst>(Address);
    if (Alloca)
      Access = {&I,
                Alloca,
                Op,
                IsVolatile,
                !Moved || Moved->getType() == Alloca->getAllocatedType(),
                I.hasMetadataOtherThanDebugLoc(),
                Op == Operation::Store && isAllocaOrCast(Moved)};
    return Alloca != nullptr;
  };
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Fill(Load->getPointerOperand(), Operation::Load, Load->isVolatile(),
                Load);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Fill(Store->getPointerOperand(), Operation::Store,
                Store->isVolatile(), Store->getValueOperand());
  // The operands are at hand, while the callee is likely a cache miss away.
  if (!isa<CallInst>(I) || I.getNumOperands() != MarkedOperand + 2 ||
      !isa<AllocaInst>(I.getOperand(MarkedOperand)))
    return false;
  if (auto *Marker = dyn_cast<LifetimeIntrinsic>(&I))
    return Fill(Marker->getArgOperand(MarkedOperand),
                Marker->getIntrinsicID() == Intrinsic::lifetime_start
                    ? Operation::LifetimeStart
                    : Operation::LifetimeEnd,
                false, nullptr);
  return false;
}

} // namespace

extern "C" {

bool SsaAsStackAccess(Instruction *I, StackAccess *Access) {
  return describe(*I, *Access);
}

size_t SsaStackAccesses(BasicBlock *BB, Instruction *After, StackAccess *Out,
                        size_t Room) {
  return ssa::describeSome(BB, After, Out, Room, [](auto &I, auto &Access) {
    return describe(I, Access);
  });
}

} // extern "C"
