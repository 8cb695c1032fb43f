// What happens when a host loads the plugin.

#include "Plugin.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Signals.h"

#include <dlfcn.h>

using namespace llvm;

static const SsaRegistry &registryOnce(const SsaRegistry *First) {
  static const SsaRegistry Registry = *First;
  return Registry;
}

const SsaRegistry &ssa::registry() { return registryOnce(nullptr); }

void ssa::exitWithUsageError(const Twine &Message) {
  errs() << "libssa: error: " << Message << '\n';
  sys::RunInterruptHandlers(); // Removes unfinished output files.
  std::_Exit(1);
}

static void giveNotice(ssa::OptnoneNotice &Notice, StringRef Pass,
                       const Any &IR) {
  const auto *F = any_cast<const Function *>(&IR);
  if (Notice.Given || !F || !(*F)->hasOptNone() ||
      !(Notice.AllRequested || Notice.Requested.contains(Pass)))
    return;
  Notice.Given = true;
  errs() << "libssa: warning: " << Pass << " skips '" << (*F)->getName()
         << "' and every other optnone function. clang -O0 marks them all so, "
            "unless given -Xclang -disable-O0-optnone.\n";
}

static void registerCallbacks(PassBuilder &PB) {
  auto Notice = std::make_shared<ssa::OptnoneNotice>();
  ssa::registerAliasAnalysis(PB);
  ssa::registerPasses(PB, Notice);
  ssa::registerHooks(PB, Notice);
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    Callbacks->registerBeforeSkippedPassCallback(
        [Notice, Callbacks](StringRef Class, Any IR) {
          StringRef Pass = Callbacks->getPassNameForClassName(Class);
          giveNotice(*Notice, Pass.empty() ? Class : Pass, IR);
        });
}

extern "C" {

[[noreturn]] void SsaUsageError(SsaText Message) {
  ssa::exitWithUsageError(Message.ref());
}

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
  static_assert(sizeof(*Info) == 5 * sizeof(void *), "see PluginInfo");
  registryOnce(Registry);
  ssa::createHookOptions();
  *Info = {LLVM_PLUGIN_API_VERSION, "libssa", Version, registerCallbacks};
}

} // extern "C"
