// What the host lends to a running pass: analyses, remarks and diagnostics.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/ErrorHandling.h"

#include "Text.h"
#include "Versions.h"

using namespace llvm;

extern "C" {

bool SsaIsNeverPoisonAt(FunctionAnalysisManager *FAM, Value *V,
                        Instruction *At) {
  Function &F = *At->getFunction();
  return isGuaranteedNotToBePoison(V, &FAM->getResult<AssumptionAnalysis>(F),
                                   At,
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

bool SsaIsDivergent(FunctionAnalysisManager *FAM, BasicBlock *BB) {
  return FAM->getResult<UniformityInfoAnalysis>(*BB->getParent())
      .hasDivergentTerminator(*BB);
}

bool SsaRemarksEnabled(Function *F, const char *Pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(*F, Pass);
}

void SsaEmitRemark(FunctionAnalysisManager *FAM, const char *Pass, bool Missed,
                   SsaText Name, DILocation *Location, BasicBlock *BB,
                   SsaText Message) {
  auto &Emitter =
      FAM->getResult<OptimizationRemarkEmitterAnalysis>(*BB->getParent());
  DiagnosticLocation Where{DebugLoc(Location)};
  auto Emit = [&](auto Remark) { Emitter.emit(Remark << Message.ref()); };
  if (Missed)
    Emit(OptimizationRemarkMissed(Pass, Name.ref(), Where, BB));
  else
    Emit(OptimizationRemark(Pass, Name.ref(), Where, BB));
}

void SsaPrint(SsaText Text) { errs() << Text.ref(); }

ModuleSlotTracker *SsaNumberGlobals(Module *M) {
  return new ModuleSlotTracker(M, /*ShouldInitializeAllMetadata=*/false);
}

void SsaDisposeGlobalNumbers(ModuleSlotTracker *Numbers) { delete Numbers; }

void SsaPrintOperand(Value *V, ModuleSlotTracker *Numbers,
                     SsaSink<SsaText> Sink) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (Numbers)
    V->printAsOperand(OS, /*PrintType=*/false, *Numbers);
  else
    V->printAsOperand(OS, /*PrintType=*/false);
  Sink(SsaText::of(Text));
}

} // extern "C"
