// Accesses of allocas. Through the C API each would take six calls to read.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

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
};

inline bool describe(Instruction &I, StackAccess &Access) {
  auto Fill = [&](Value *Address, Operation Op, bool IsVolatile, Value *Moved) {
    auto *Alloca = dyn_cast<AllocaInst>(Address);
    if (Alloca)
      Access = {&I,
                Alloca,
                Op,
                IsVolatile,
                !Moved || Moved->getType() == Alloca->getAllocatedType(),
                I.hasMetadataOtherThanDebugLoc()};
    return Alloca != nullptr;
  };
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Fill(Load->getPointerOperand(), Operation::Load, Load->isVolatile(),
                Load);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Fill(Store->getPointerOperand(), Operation::Store,
                Store->isVolatile(), Store->getValueOperand());
  if (auto *Marker = dyn_cast<LifetimeIntrinsic>(&I))
    return Fill(Marker->getArgOperand(0),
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

/// The first access in the block that follows `After`, which may be null.
bool SsaNextStackAccess(BasicBlock *BB, Instruction *After,
                        StackAccess *Access) {
  auto It = After ? std::next(After->getIterator()) : BB->begin();
  for (Instruction &I : make_range(It, BB->end()))
    if (describe(I, *Access))
      return true;
  return false;
}

} // extern "C"
