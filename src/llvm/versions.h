// What differs among LLVM 19 to 22, where the shim needs it more than once.

#ifndef LIBSSA_VERSIONS_H
#define LIBSSA_VERSIONS_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/InstructionCost.h"

namespace ssa {

/// Before LLVM 22 a lifetime marker takes a size first.
constexpr unsigned MarkedOperand = LLVM_VERSION_MAJOR >= 22 ? 0 : 1;

/// Whether no phi can hold a value of this type.
inline bool isTokenLike(llvm::Type *Ty) {
#if LLVM_VERSION_MAJOR >= 22
  return Ty->isTokenLikeTy();
#else
  return Ty->isTokenTy();
#endif
}

inline llvm::SmallVector<llvm::DbgVariableRecord *, 4>
debugUsers(llvm::Value *V) {
  llvm::SmallVector<llvm::DbgVariableRecord *, 4> Records;
#if LLVM_VERSION_MAJOR >= 22
  llvm::findDbgUsers(V, Records);
#else
  llvm::SmallVector<llvm::DbgVariableIntrinsic *> Intrinsics;
  llvm::findDbgUsers(Intrinsics, V, &Records);
#endif
  return Records;
}

/// A cost as a number from 0 to `Most`.
inline uint32_t toNumber(llvm::InstructionCost Cost, int64_t Most,
                         uint32_t IfInvalid) {
  if (!Cost.isValid())
    return IfInvalid;
#if LLVM_VERSION_MAJOR >= 21
  return std::clamp<int64_t>(Cost.getValue(), 0, Most);
#else
  return std::clamp<int64_t>(*Cost.getValue(), 0, Most);
#endif
}

} // namespace ssa

#endif
