// Walks that several files of the shim make: along a block, and into a type.

#ifndef LIBSSA_WALK_H
#define LIBSSA_WALK_H

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"

#include "../versions.h"

namespace ssa {

/// Instructions mostly lie in the order of their creation, two cache lines to
/// each, but a walk along their list would still wait for one miss at a time.
inline void prefetchAhead(llvm::Instruction &I) {
  constexpr uintptr_t Distance = 1536, Line = 64;
  uintptr_t Ahead = reinterpret_cast<uintptr_t>(&I) + Distance;
  __builtin_prefetch(reinterpret_cast<void *>(Ahead));
  __builtin_prefetch(reinterpret_cast<void *>(Ahead + Line));
  __builtin_prefetch(reinterpret_cast<void *>(Ahead + 2 * Line));
}

/// Fills `Out` with what `Describe` accepts in the block after `After`, which
/// may be null. Returns how many there are, up to `Room`.
template <typename T, typename Closure>
size_t describeSome(llvm::BasicBlock *BB, llvm::Instruction *After, T *Out,
                    size_t Room, Closure Describe) {
  auto It = After ? std::next(After->getIterator()) : BB->begin();
  size_t Count = 0;
  for (llvm::Instruction &I : make_range(It, BB->end())) {
    prefetchAhead(I);
    if (Describe(I, Out[Count]) && ++Count == Room)
      break;
  }
  return Count;
}

/// The part of a type of fixed size that starts at an offset and is no
/// aggregate, with the indices that lead to it. Null if there is none.
inline llvm::Type *findLeaf(const llvm::DataLayout &DL, llvm::Type *Ty,
                            uint64_t Offset,
                            llvm::SmallVectorImpl<unsigned> &Path) {
  while (Ty->isAggregateType()) {
    if (Offset >= DL.getTypeAllocSize(Ty))
      return nullptr;
    if (auto *Struct = llvm::dyn_cast<llvm::StructType>(Ty)) {
      const llvm::StructLayout *Layout = DL.getStructLayout(Struct);
      Path.push_back(Layout->getElementContainingOffset(Offset));
      Offset -= Layout->getElementOffset(Path.back());
      Ty = Struct->getElementType(Path.back());
    } else {
      Ty = Ty->getArrayElementType();
      Path.push_back(Offset / DL.getTypeAllocSize(Ty));
      Offset %= DL.getTypeAllocSize(Ty);
    }
  }
  return Offset ? nullptr : Ty;
}

} // namespace ssa

#endif
