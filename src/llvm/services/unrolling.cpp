// Full unrolling, and drafts of functions on which to try it.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

extern "C" {

Function *SsaCreateDraft(Function *F) {
  Function *Draft = Function::Create(F->getFunctionType(), F->getLinkage(),
                                     F->getAddressSpace(), "", F->getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(F->args(), Draft->args()))
    Map[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Draft, F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  return Draft;
}

void SsaEraseDraft(FunctionAnalysisManager *FAM, Function *Draft) {
  FAM->clear(*Draft, "draft");
  Draft->eraseFromParent();
}

void SsaUnrollInnerLoops(FunctionAnalysisManager *FAM, BasicBlock *Header) {
  Function &F = *Header->getParent();
  auto &LI = FAM->getResult<LoopAnalysis>(F);
  auto &SE = FAM->getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = FAM->getResult<DominatorTreeAnalysis>(F);
  auto &AC = FAM->getResult<AssumptionAnalysis>(F);
  Loop *Outer = LI.getLoopFor(Header);
  if (!Outer)
    return;
  simplifyLoop(Outer, &DT, &LI, &SE, &AC, nullptr, /*PreserveLCSSA=*/false);
  formLCSSARecursively(*Outer->getOutermostLoop(), DT, &LI, &SE);

  auto Nest = Outer->getLoopsInPreorder();
  for (Loop *L : reverse(drop_begin(Nest))) {
    UnrollLoopOptions Options{};
    Options.Count = SE.getSmallConstantMaxTripCount(L);
    if (Options.Count)
      UnrollLoop(L, Options, &LI, &SE, &DT, &AC,
                 &FAM->getResult<TargetIRAnalysis>(F), /*ORE=*/nullptr,
                 /*PreserveLCSSA=*/true);
  }
}

} // extern "C"
