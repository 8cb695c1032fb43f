// Accesses of allocas. Through the C API each would take six calls to read.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include "../versions.h"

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

/// Before LLVM 22 a lifetime marker takes a size first.
constexpr unsigned MarkedOperand = LLVM_VERSION_MAJOR >= 22 ? 0 : 1;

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

/// Instructions mostly lie in the order of their creation, two cache lines to
/// each, but a walk along their list would still wait for one miss at a time.
inline void prefetchAhead(Instruction &I) {
  constexpr uintptr_t Distance = 1536, Line = 64;
  uintptr_t Ahead = reinterpret_cast<uintptr_t>(&I) + Distance;
  __builtin_prefetch(reinterpret_cast<void *>(Ahead));
  __builtin_prefetch(reinterpret_cast<void *>(Ahead + Line));
  __builtin_prefetch(reinterpret_cast<void *>(Ahead + 2 * Line));
}

} // namespace

extern "C" {

bool SsaAsStackAccess(Instruction *I, StackAccess *Access) {
  return describe(*I, *Access);
}

/// Fills `Out` with the accesses in the block that follow `After`, which may be
/// null. Returns how many there are, up to `Room`.
size_t SsaStackAccesses(BasicBlock *BB, Instruction *After, StackAccess *Out,
                        size_t Room) {
  auto It = After ? std::next(After->getIterator()) : BB->begin();
  size_t Count = 0;
  for (Instruction &I : make_range(It, BB->end())) {
    prefetchAhead(I);
    if (describe(I, Out[Count]) && ++Count == Room)
      break;
  }
  return Count;
}

} // extern "C"
