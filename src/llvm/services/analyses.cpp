// Small questions to LLVM's analyses.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include "../ffi.h"
#include "../versions.h"

using namespace llvm;

namespace {

/// Runs loop passes on the loops that have one tag, and lack another.
struct OnTaggedLoops : PassInfoMixin<OnTaggedLoops> {
  LoopPassManager LPM;
  StringRef With, Without;

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &AR, LPMUpdater &Updater) {
    if (!findOptionMDForLoop(&L, With) || findOptionMDForLoop(&L, Without))
      return PreservedAnalyses::all();
    return LPM.run(L, LAM, AR, Updater);
  }
};

/// Computes after a loop what its counters end as. `indvars` does not if they
/// are used within it, and the vectoriser then makes no vector epilogue.
struct ExitValues : PassInfoMixin<ExitValues> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
#if LLVM_VERSION_MAJOR >= 22
    SCEVExpander Expander(AR.SE, "end");
#else
    SCEVExpander Expander(AR.SE, L.getHeader()->getDataLayout(), "end");
#endif
    Expander.disableCanonicalMode();
    SmallVector<WeakTrackingVH, 16> Dead;
    if (!rewriteLoopExitValues(&L, &AR.LI, &AR.TLI, &AR.SE, &AR.TTI, Expander,
                               &AR.DT, AlwaysRepl, Dead))
      return PreservedAnalyses::all();
    return getLoopPassPreservedAnalyses();
  }
};

} // namespace

extern "C" {

CallInst *SsaInsertAssumeNonNull(Value *Pointer, Instruction *Before) {
  IRBuilder<> B(Before);
  return B.CreateAssumption(B.CreateIsNotNull(Pointer));
}

bool SsaIsNeverPoisonAt(FunctionAnalysisManager *FAM, Value *V,
                        Instruction *At) {
  Function &F = *At->getFunction();
  // The cache brings the target's cost model with it, which is slow to set up.
  bool IsAssumed =
      isa<Instruction, Argument>(V) &&
      any_of(V->users(), [](User *U) { return isa<AssumeInst>(U); });
  return isGuaranteedNotToBePoison(
      V, IsAssumed ? &FAM->getResult<AssumptionAnalysis>(F) : nullptr, At,
      &FAM->getResult<DominatorTreeAnalysis>(F));
}

void SsaRegisterAssumption(FunctionAnalysisManager *FAM, AssumeInst *Assume) {
  Function &F = *Assume->getFunction();
  if (auto *Cache = FAM->getCachedResult<AssumptionAnalysis>(F))
    Cache->registerAssumption(Assume);
}

/// Zero if unknown.
unsigned SsaConstantTripCount(FunctionAnalysisManager *FAM,
                              BasicBlock *Header) {
  Function &F = *Header->getParent();
  Loop *L = FAM->getResult<LoopAnalysis>(F).getLoopFor(Header);
  auto &Evolution = FAM->getResult<ScalarEvolutionAnalysis>(F);
  return L ? Evolution.getSmallConstantTripCount(L) : 0;
}

/// Zero if unknown.
unsigned SsaMaxTripCount(FunctionAnalysisManager *FAM, BasicBlock *Header) {
  Function &F = *Header->getParent();
  Loop *L = FAM->getResult<LoopAnalysis>(F).getLoopFor(Header);
  auto &Evolution = FAM->getResult<ScalarEvolutionAnalysis>(F);
  return L ? Evolution.getSmallConstantMaxTripCount(L) : 0;
}

bool SsaHasTripCount(FunctionAnalysisManager *FAM, BasicBlock *Header) {
  Function &F = *Header->getParent();
  Loop *L = FAM->getResult<LoopAnalysis>(F).getLoopFor(Header);
  auto &Evolution = FAM->getResult<ScalarEvolutionAnalysis>(F);
  return L && Evolution.hasLoopInvariantBackedgeTakenCount(L);
}

void SsaForgetAnalyses(FunctionAnalysisManager *FAM, Function *F) {
  FAM->invalidate(*F, PreservedAnalyses::none());
}

bool SsaHasEvolution(FunctionAnalysisManager *FAM, PHINode *Phi) {
  auto &Evolution =
      FAM->getResult<ScalarEvolutionAnalysis>(*Phi->getFunction());
  return Evolution.isSCEVable(Phi->getType()) &&
         !isa<SCEVUnknown>(Evolution.getSCEV(Phi));
}

uint32_t SsaCost(FunctionAnalysisManager *FAM, Instruction *I) {
  InstructionCost Cost =
      FAM->getResult<TargetIRAnalysis>(*I->getFunction())
          .getInstructionCost(I, TargetTransformInfo::TCK_SizeAndLatency);
  return ssa::toNumber(Cost, UINT32_MAX, /*IfInvalid=*/1);
}

bool SsaIsPlainLibraryCall(FunctionAnalysisManager *FAM, Instruction *I) {
  auto *Call = dyn_cast<CallInst>(I);
  if (!Call || Call->isStrictFP() || Call->hasOperandBundles() ||
      Call->isConvergent() || Call->isMustTailCall())
    return false;
  auto &Library = FAM->getResult<TargetLibraryAnalysis>(*I->getFunction());
  LibFunc Known;
  return Library.getLibFunc(*Call, Known) && Library.has(Known) &&
         Call->getCalledFunction()->isDeclaration();
}

bool SsaHasVectorVariant(FunctionAnalysisManager *FAM, Instruction *I) {
  auto *Call = dyn_cast<CallInst>(I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && FAM->getResult<TargetLibraryAnalysis>(*I->getFunction())
                       .isFunctionVectorizable(Callee->getName());
}

bool SsaIsDivergent(FunctionAnalysisManager *FAM, BasicBlock *BB) {
  return FAM->getResult<UniformityInfoAnalysis>(*BB->getParent())
      .hasDivergentTerminator(*BB);
}

uint64_t SsaFrequency(FunctionAnalysisManager *FAM, BasicBlock *BB) {
  auto &BFI = FAM->getResult<BlockFrequencyAnalysis>(*BB->getParent());
  return BFI.getBlockFreq(BB).getFrequency();
}

bool SsaIsColdByProfile(FunctionAnalysisManager *FAM, BasicBlock *BB) {
  Function &F = *BB->getParent();
  auto *Summary = FAM->getResult<ModuleAnalysisManagerFunctionProxy>(F)
                      .getCachedResult<ProfileSummaryAnalysis>(*F.getParent());
  return Summary && Summary->hasProfileSummary() &&
         Summary->isColdBlock(BB, &FAM->getResult<BlockFrequencyAnalysis>(F));
}

/// With a tag in `With`, they are loop passes for the loops that have it.
bool SsaRunPasses(FunctionAnalysisManager *FAM, Function *F, SsaText Pipeline,
                  bool UseMemorySSA, SsaText With, SsaText Without) {
  FunctionPassManager FPM;
  OnTaggedLoops Pass{{}, LoopPassManager(), With.ref(), Without.ref()};
  PassBuilder PB;
  PB.registerPipelineParsingCallback(
      [](StringRef Name, LoopPassManager &LPM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "exit-values")
          LPM.addPass(ExitValues());
        return Name == "exit-values";
      });
  bool OnLoops = !Pass.With.empty();
  if (errorToBool(OnLoops ? PB.parsePassPipeline(Pass.LPM, Pipeline.ref())
                          : PB.parsePassPipeline(FPM, Pipeline.ref())))
    return false;
  if (OnLoops)
    FPM.addPass(createFunctionToLoopPassAdaptor(std::move(Pass), UseMemorySSA));
  FPM.run(*F, *FAM);
  return true;
}

} // extern "C"
