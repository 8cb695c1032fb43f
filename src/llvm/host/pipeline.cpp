// Runs a pipeline for a program that links LLVM itself, and is no host.

#include "session.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

// These are in pipeline.rs too.
struct SsaRemark {
  uint8_t Kind;
  SsaText Pass, Name, Function, Message, File;
  unsigned Line, Column;
};

struct SsaRequest {
  SsaText Passes, AliasAnalyses;
  TargetMachine *Target;
  const bool *HasFailed;
  const SsaSink<const SsaRemark *> *Remarks;
  SsaSink<SsaText> Fail;
};

namespace {

/// Takes all remarks, and leaves other diagnostics to the handler before it.
struct RemarkHandler final : DiagnosticHandler {
  SsaSink<const SsaRemark *> Sink;
  std::unique_ptr<DiagnosticHandler> Previous;

  bool isAnalysisRemarkEnabled(StringRef) const override { return true; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    auto *R = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    if (!R || Info.getSeverity() != DS_Remark)
      return Previous->handleDiagnostics(Info);
    std::string Message = R->getMsg();
    DiagnosticLocation At = R->getLocation();
    SsaRemark Remark{uint8_t(R->isPassed() ? 0 : 1 + !R->isMissed()),
                     SsaText::of(R->getPassName()),
                     SsaText::of(R->getRemarkName()),
                     SsaText::of(R->getFunction().getName()),
                     SsaText::of(Message),
                     SsaText::of(At.isValid() ? At.getRelativePath() : ""),
                     At.getLine(),
                     At.getColumn()};
    Sink(&Remark);
    return true;
  }
};

Error runPipeline(Module &M, const ssa::Session &S, const SsaRequest &Request) {
  std::string Faults;
  raw_string_ostream OS(Faults);
  if (verifyModule(M, &OS))
    return createStringError("the module is not valid: " + Faults);

  PassInstrumentationCallbacks Callbacks;
  Callbacks.registerShouldRunOptionalPassCallback([&](StringRef, Any IR) {
    const auto *F = any_cast<const Function *>(&IR);
    return !*Request.HasFailed && !(F && (*F)->hasOptNone());
  });
  PassBuilder PB(Request.Target, {}, std::nullopt, &Callbacks);
  ssa::registerAliasAnalysis(PB, S);
  ssa::registerPasses(PB, S);

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  AAManager AA;
  if (Error E = PB.parseAAPipeline(AA, Request.AliasAnalyses.ref()))
    return E;
  FAM.registerPass([&] { return std::move(AA); });
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);

  ModulePassManager MPM;
  if (Error E = PB.parsePassPipeline(MPM, Request.Passes.ref()))
    return E;
  if (!*Request.HasFailed)
    MPM.run(M, MAM);
  return Error::success();
}

} // namespace

extern "C" void SsaRunPipeline(Module *M, const SsaCallbacks *Rust,
                               SsaSession *State, const SsaRequest &Request) {
  LLVMContext &Context = M->getContext();
  RemarkHandler *Handler = Request.Remarks ? new RemarkHandler : nullptr;
  if (Handler) {
    Handler->Sink = *Request.Remarks;
    Handler->Previous = Context.getDiagnosticHandler();
    Context.setDiagnosticHandler(std::unique_ptr<DiagnosticHandler>(Handler));
  }
  if (Error E = runPipeline(*M, {Rust, {State, [](SsaSession *) {}}}, Request))
    Request.Fail(SsaText::of(toString(std::move(E))));
  if (Handler)
    Context.setDiagnosticHandler(std::unique_ptr(std::move(Handler->Previous)));
}
