// Values and their uses.

#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

PHINode *SsaAsPhi(Value *V) { return dyn_cast<PHINode>(V); }

bool SsaIsUndefOrPoison(Value *V) { return isa<UndefValue>(V); }

bool SsaHasUseCount(Value *V, unsigned Count) { return V->hasNUses(Count); }

unsigned SsaOperandNumber(Use *U) { return U->getOperandNo(); }

void SsaDropDroppableUse(Use *U) { Value::dropDroppableUse(*U); }

bool SsaIsKnownNonZero(Value *V, Instruction *At) {
  return isKnownNonZero(V, SimplifyQuery(At->getDataLayout(), At));
}

bool SsaIsWellDefined(Value *V) { return isGuaranteedNotToBeUndefOrPoison(V); }

bool SsaIsNeverPoison(Value *V) { return isGuaranteedNotToBePoison(V); }

} // extern "C"
