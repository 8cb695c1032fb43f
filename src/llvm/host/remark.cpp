// Optimization remarks.

#include "llvm/Analysis/OptimizationRemarkEmitter.h"

#include "../ffi.h"

using namespace llvm;

extern "C" {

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

} // extern "C"
