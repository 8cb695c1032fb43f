// Runs a pipeline for a program that links LLVM itself, and is no host.

#include "Plugin.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

extern "C" void SsaRunPipeline(const SsaRegistry *Registry, Module *M,
                               TargetMachine *Target, SsaText Pipeline,
                               SsaText AliasAnalyses, SsaSink<SsaText> Fail) {
  ssa::setRegistry(*Registry);
  auto Session = std::make_shared<ssa::Session>();
  Session->KeepsErrors = true;

  std::string Faults;
  raw_string_ostream OS(Faults);
  if (verifyModule(*M, &OS))
    return Fail(SsaText::of("the module is not valid: " + Faults));

  PassInstrumentationCallbacks Callbacks;
  Callbacks.registerShouldRunOptionalPassCallback([&](StringRef, Any IR) {
    const auto *F = any_cast<const Function *>(&IR);
    return !Session->Error && !(F && (*F)->hasOptNone());
  });
  PassBuilder PB(Target, {}, std::nullopt, &Callbacks);
  ssa::registerAliasAnalysis(PB, Session);
  ssa::registerPasses(PB, Session);

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  AAManager AA;
  if (Error E = PB.parseAAPipeline(AA, AliasAnalyses.ref()))
    return Fail(SsaText::of(toString(std::move(E))));
  FAM.registerPass([&] { return std::move(AA); });
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);

  ModulePassManager MPM;
  if (Error E = PB.parsePassPipeline(MPM, Pipeline.ref()))
    Session->fail(toString(std::move(E)));
  if (!Session->Error)
    MPM.run(*M, MAM);
  if (Session->Error)
    Fail(SsaText::of(*Session->Error));
}
