// ScalarEvolution.

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include "../versions.h"

using namespace llvm;

namespace {

/// `Evolution` in evolution.rs.
struct Context {
  ScalarEvolution *SE;
  Loop *L;
};

SCEVExpander expander(ScalarEvolution &SE) {
#if LLVM_VERSION_MAJOR >= 22
  return SCEVExpander(SE, "", /*PreserveLCSSA=*/false);
#else
  return SCEVExpander(SE, SE.getDataLayout(), "", /*PreserveLCSSA=*/false);
#endif
}

bool canExpand(const Context &C, const SCEV *S) {
  BasicBlock *Before = C.L->getLoopPredecessor();
  return Before && !isa<SCEVCouldNotCompute>(S) &&
         expander(*C.SE).isSafeToExpandAt(S, Before->getTerminator());
}

} // namespace

extern "C" {

Context SsaEvolution(FunctionAnalysisManager *FAM, BasicBlock *Header) {
  Function &F = *Header->getParent();
  return {&FAM->getResult<ScalarEvolutionAnalysis>(F),
          FAM->getResult<LoopAnalysis>(F).getLoopFor(Header)};
}

void SsaForgetAnalyses(FunctionAnalysisManager *FAM, Function *F) {
  FAM->invalidate(*F, PreservedAnalyses::none());
}

bool SsaAddRec(const Context &C, Value *Address, const SCEV *Parts[2]) {
  const SCEV *S = C.SE->getSCEV(Address);
  auto *Rec = dyn_cast<SCEVAddRecExpr>(S);
  if (C.SE->isLoopInvariant(S, C.L)) {
    Parts[0] = S;
    Parts[1] = C.SE->getZero(C.SE->getEffectiveSCEVType(S->getType()));
  } else if (Rec && Rec->getLoop() == C.L && Rec->isAffine()) {
    Parts[0] = Rec->getStart();
    Parts[1] = Rec->getStepRecurrence(*C.SE);
  } else {
    return false;
  }
  return canExpand(C, Parts[0]) && canExpand(C, Parts[1]);
}

const SCEV *SsaBackEdgeCount(const Context &C, bool AtMost) {
  const SCEV *Count = AtMost ? C.SE->getSymbolicMaxBackedgeTakenCount(C.L)
                             : C.SE->getBackedgeTakenCount(C.L);
  // Such a bound is only the range of the counter's type.
  auto *Fixed = dyn_cast<SCEVConstant>(Count);
  if (AtMost && Fixed && Fixed->getAPInt().getActiveBits() > 24)
    return nullptr;
  return canExpand(C, Count) && Count->getType()->getIntegerBitWidth() <= 64
             ? Count
             : nullptr;
}

unsigned SsaMaxTripCount(const Context &C) {
  return C.SE->getSmallConstantMaxTripCount(C.L);
}

const SCEV *SsaDifference(const Context &C, const SCEV *A, const SCEV *B) {
  if (A->getType() != B->getType())
    return nullptr;
  const SCEV *Difference = C.SE->getMinusSCEV(A, B);
  return isa<SCEVCouldNotCompute>(Difference) ? nullptr : Difference;
}

const SCEV *SsaTimes(const Context &C, const SCEV *S, int64_t Factor) {
  return C.SE->getMulExpr(S, C.SE->getConstant(S->getType(), Factor, true));
}

bool SsaSmallConstant(const SCEV *S, int32_t *Number) {
  auto *Constant = dyn_cast<SCEVConstant>(S);
  if (!Constant || !Constant->getAPInt().isSignedIntN(32))
    return false;
  *Number = Constant->getAPInt().getSExtValue();
  return true;
}

Value *SsaExpand(const Context &C, const SCEV *S, Instruction *Before) {
  return expander(*C.SE).expandCodeFor(S, S->getType(), Before);
}

} // extern "C"
