// What happens when a host loads the plugin.

#include "Plugin.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Signals.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <dlfcn.h>
#include <mutex>

using namespace llvm;

static const SsaRegistry &registryOnce(const SsaRegistry *First) {
  static const SsaRegistry Registry = *First;
  return Registry;
}

void ssa::setRegistry(const SsaRegistry &Registry) { registryOnce(&Registry); }

const SsaRegistry &ssa::registry() { return registryOnce(nullptr); }

void ssa::Session::fail(const Twine &Message) {
  if (KeepsErrors) {
    Error = Error.value_or(Message.str());
    return;
  }
  // Every thread of a link may meet the same error, and one report is enough.
  static std::mutex Exiting;
  Exiting.lock();
  // clang would present a fatal error as a crash of its own.
  errs() << "libssa: error: " << Message << '\n';
  sys::RunInterruptHandlers(); // Removes unfinished output files.
  std::_Exit(1);
}

SsaSink<SsaText> ssa::Session::usageErrors() {
  return {this, [](void *S, SsaText Message) {
            static_cast<Session *>(S)->fail(Message.ref());
          }};
}

SsaSink<SsaText> ssa::Session::passErrors() {
  auto Fatal = [](void *, SsaText Message) {
    report_fatal_error(Message.ref(), /*gen_crash_diag=*/false);
  };
  return KeepsErrors ? usageErrors() : SsaSink<SsaText>{nullptr, Fatal};
}

static void giveNotice(ssa::Session &S, StringRef Pass, const Any &IR) {
  auto &Notice = S.Notice;
  const auto *F = any_cast<const Function *>(&IR);
  if (Notice.Given || !F || !(*F)->hasOptNone() ||
      !(Notice.AllRequested || Notice.Requested.contains(Pass)))
    return;
  Notice.Given = true;
  errs() << "libssa: warning: " << Pass << " skips '" << (*F)->getName()
         << "' and every other optnone function. clang -O0 marks them all so, "
            "unless given -Xclang -disable-O0-optnone.\n";
}

/// A host calls back once for each time that the plugin is named.
static bool isRegisteredWith(PassBuilder &PB) {
  AAManager Unused;
  return !errorToBool(PB.parseAAPipeline(Unused, "ssa-aa"));
}

static void registerCallbacks(PassBuilder &PB) {
  if (isRegisteredWith(PB))
    return;
  auto S = std::make_shared<ssa::Session>();
  ssa::registerAliasAnalysis(PB, S);
  ssa::registerPasses(PB, S);
  ssa::registerHooks(PB, S);
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    Callbacks->registerBeforeSkippedPassCallback(
        [S, Callbacks](StringRef Class, Any IR) {
          StringRef Pass = Callbacks->getPassNameForClassName(Class);
          giveNotice(*S, Pass.empty() ? Class : Pass, IR);
        });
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

void SsaPluginInfo(const SsaRegistry *Registry, const char *Version,
                   PassPluginLibraryInfo *Info) {
  static_assert(sizeof(*Info) ==
                    (LLVM_VERSION_MAJOR >= 22 ? 5 : 4) * sizeof(void *),
                "see PluginInfo");
  ssa::setRegistry(*Registry);
  ssa::createHookOptions();
  *Info = {LLVM_PLUGIN_API_VERSION, "libssa", Version, registerCallbacks};
}

} // extern "C"
