// Optimization remarks.

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Remarks/RemarkStreamer.h"

#include "../ffi.h"

using namespace llvm;

namespace {

// These are in remark.rs too.
enum class RemarkKind : uint8_t { Passed, Missed, Analysis };

struct RemarkArgument {
  SsaText Key, Text;
};

} // namespace

extern "C" {

bool SsaRemarksEnabled(Function *F, const char *Pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(*F, Pass);
}

/// Hands over nothing unless the host writes optimization records to a file.
void SsaRecordsFile(Function *F, SsaSink<SsaText> Sink) {
  if (auto *Streamer = F->getContext().getMainRemarkStreamer())
    if (std::optional<StringRef> File = Streamer->getFilename())
      Sink(SsaText::of(*File));
}

/// The arguments past those that are `Shown` go only into the records.
void SsaEmitRemark(FunctionAnalysisManager *FAM, const char *Pass,
                   RemarkKind Kind, SsaText Name, DILocation *Location,
                   BasicBlock *BB, const RemarkArgument *Arguments,
                   size_t Count, size_t Shown) {
  auto &Emitter =
      FAM->getResult<OptimizationRemarkEmitterAnalysis>(*BB->getParent());
  DiagnosticLocation Where{DebugLoc(Location)};
  auto Emit = [&](auto Remark) {
    for (size_t I = 0; I < Count; ++I) {
      if (I == Shown)
        Remark << ore::setExtraArgs();
      Remark << ore::NV(Arguments[I].Key.ref(), Arguments[I].Text.ref());
    }
    Emitter.emit(Remark);
  };
  if (Kind == RemarkKind::Passed)
    Emit(OptimizationRemark(Pass, Name.ref(), Where, BB));
  else if (Kind == RemarkKind::Missed)
    Emit(OptimizationRemarkMissed(Pass, Name.ref(), Where, BB));
  else
    Emit(OptimizationRemarkAnalysis(Pass, Name.ref(), Where, BB));
}

} // extern "C"
