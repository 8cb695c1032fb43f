// Functions.

#include "llvm/IR/Function.h"

using namespace llvm;

extern "C" {

bool SsaOptimizesForSize(Function *F) { return F->hasOptSize(); }

bool SsaHasProfile(Function *F) { return F->hasProfileData(); }

bool SsaIsUnsplitCoroutine(Function *F) { return F->isPresplitCoroutine(); }

bool SsaIgnoresSignedZeros(Function *F) {
  return F->getFnAttribute("no-signed-zeros-fp-math").getValueAsBool();
}

} // extern "C"
