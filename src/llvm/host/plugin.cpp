// What happens when a host loads the plugin.

#include "session.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <dlfcn.h>

using namespace llvm;

/// A host calls back once for each time that the plugin is named. A name that
/// only the plugin knows tells the second time from the first.
static bool registerOnce(PassBuilder &PB) {
  static constexpr StringLiteral Mark = "libssa-is-registered";
  AAManager Unused;
  if (!errorToBool(PB.parseAAPipeline(Unused, Mark)))
    return false;
  PB.registerParseAACallback(
      [](StringRef Name, AAManager &) { return Name == Mark; });
  return true;
}

/// LLVM 19 gives its callbacks no phase.
static bool isPreLink(ThinOrFullLTOPhase Phase = ThinOrFullLTOPhase::None) {
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
         Phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

static void registerPoints(PassBuilder &PB, const ssa::Session &S) {
  // The point before the vectorisers is not told of the phase, but lies between
  // two that are.
  auto WillLink = std::make_shared<bool>(false);
  PB.registerOptimizerEarlyEPCallback(
      [WillLink](auto &, OptimizationLevel, auto... Phase) {
        *WillLink = isPreLink(Phase...);
      });
  auto At = [&](SsaPoint Point) {
    return [&PB, S, Point, WillLink](auto &PM, OptimizationLevel Level,
                                     auto... Phase) {
      bool WasTold = std::exchange(*WillLink, false);
      bool IsPreLink =
          Point == SsaPoint::BeforeVectorize ? WasTold : isPreLink(Phase...);
      auto Add = [&](const SsaAddition *A) {
        if (Error E = PB.parsePassPipeline(PM, A->Pipeline.ref()))
          A->Fail(SsaText::of(toString(std::move(E))));
      };
      S(&SsaCallbacks::Extend,
        SsaSituation{Point, uint8_t(Level.getSpeedupLevel()), IsPreLink},
        SsaSink<const SsaAddition *>::of(Add));
    };
  };
  PB.registerPipelineStartEPCallback(At(SsaPoint::Start));
  PB.registerScalarOptimizerLateEPCallback(At(SsaPoint::AfterInlining));
  PB.registerVectorizerStartEPCallback(At(SsaPoint::BeforeVectorize));
  PB.registerOptimizerLastEPCallback(At(SsaPoint::Last));
  PB.registerFullLinkTimeOptimizationLastEPCallback(
      At(SsaPoint::LastOfFullLink));
}

extern "C" {

SsaText SsaBuiltVersion() { return SsaText::of(LLVM_VERSION_STRING); }

/// Uses nothing of LLVM's that a host of any version could lack.
void SsaHostVersion(SsaSink<SsaText> Sink) {
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  using GetBanner = const char *();
  if (void *Get = dlsym(RTLD_DEFAULT, "LLVMGetVersion")) {
    unsigned Major, Minor, Patch;
    reinterpret_cast<GetVersion *>(Get)(&Major, &Minor, &Patch);
    Sink(SsaText::of(std::to_string(Major) + '.' + std::to_string(Minor) + '.' +
                     std::to_string(Patch)));
  } else if (void *Get =
                 dlsym(RTLD_DEFAULT,
                       "_ZN4llvm16LTOCodeGenerator16getVersionStringEv")) {
    // Before LLVM 16 there is only this: "LLVM version 14.0.6".
    const char *Banner = reinterpret_cast<GetBanner *>(Get)();
    Sink(SsaText::of(Banner + strcspn(Banner, "0123456789")));
  }
}

void SsaPluginInfo(const char *Version, void (*Register)(PassBuilder &),
                   PassPluginLibraryInfo *Info) {
  static_assert(sizeof(*Info) ==
                    (LLVM_VERSION_MAJOR >= 22 ? 5 : 4) * sizeof(void *),
                "see PluginInfo");
  *Info = {LLVM_PLUGIN_API_VERSION, "libssa", Version, Register};
}

void SsaRegister(PassBuilder &PB, const SsaCallbacks *Rust, SsaSession *State,
                 void (*Dispose)(SsaSession *)) {
  ssa::Session S{Rust, {State, Dispose}};
  if (!registerOnce(PB))
    return;
  ssa::registerAliasAnalysis(PB, S);
  ssa::registerPasses(PB, S);
  registerPoints(PB, S);
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    Callbacks->registerBeforeSkippedPassCallback([S, Callbacks](StringRef Class,
                                                                Any IR) {
      StringRef Pass = Callbacks->getPassNameForClassName(Class);
      if (const auto *F = any_cast<const Function *>(&IR))
        S(&SsaCallbacks::Skipped, SsaText::of(Pass.empty() ? Class : Pass), *F);
    });
}

} // extern "C"
