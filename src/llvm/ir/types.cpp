// Types.

#include "llvm/IR/Constants.h"

#include "../versions.h"

using namespace llvm;

extern "C" {

Constant *SsaZero(Type *Ty) {
  auto *Target = dyn_cast<TargetExtType>(Ty);
  bool HasZero = Target ? Target->hasProperty(TargetExtType::HasZeroInit)
                        : Ty->isSized() && !Ty->isX86_AMXTy();
  return HasZero ? Constant::getNullValue(Ty) : nullptr;
}

bool SsaIsTokenLike(Type *Ty) { return ssa::isTokenLike(Ty); }

} // extern "C"
