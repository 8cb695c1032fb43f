// Adds pipelines to the host's default one, at three points.

#include "Plugin.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using ssa::registry;

namespace {

using Option = cl::opt<std::string>;

/// Made on first use: a static option would be constructed, and crash, in a
/// host of another version before the versions are compared.
Option &option(SsaPoint Point) {
  static const auto Options = [] {
    std::array<std::unique_ptr<Option>, PointCount> Options;
    for (size_t I = 0; I < PointCount; ++I) {
      SsaHook Hook = registry().Hook(I);
      Options[I] =
          std::make_unique<Option>(Hook.Option.ref(), cl::desc(Hook.Help.ref()),
                                   cl::value_desc("pipeline"));
    }
    return Options;
  }();
  return *Options[Point];
}

/// `Occasion` in loading/shim.rs.
enum class Occasion : unsigned { Registering, PerModulePipeline, AddingPasses };

/// Does not return if a cache would keep what the plugin is about to make.
using Review = void (*)(Occasion);

Review review(Review First = nullptr) {
  static const Review Kept = First;
  return Kept;
}

struct Hooks {
  PassBuilder &PB;
  std::shared_ptr<ssa::Session> S;
  /// A pipeline such as `default<O1>` has the same points inside it.
  std::shared_ptr<bool> Extending = std::make_shared<bool>(false);

  template <typename Manager>
  void extend(SsaPoint Point, Manager &PM, OptimizationLevel Level,
              ThinOrFullLTOPhase Phase = ThinOrFullLTOPhase::None) const {
    SsaHook Hook = registry().Hook(Point);
    std::string Source = "-" + Hook.Option.ref().str();
    std::optional<std::string> Named = option(Point).getValue();
    if (!option(Point).getNumOccurrences()) {
      Source = Hook.Variable.ref();
      Named = sys::Process::GetEnv(Source);
    }

    bool Optimizing = Level != OptimizationLevel::O0;
    // What is meant to run after the vectorisers has to wait for the link.
    bool WillLink = Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                    Phase == ThinOrFullLTOPhase::FullLTOPreLink;
    StringRef Default = Optimizing && !WillLink ? Hook.Default.ref() : "";
    StringRef Text = Named ? StringRef(*Named) : Default;
    if (Text.empty() || *Extending)
      return;
    review()(Occasion::AddingPasses);
    S->Notice.AllRequested |= !Optimizing;
    SaveAndRestore Inside(*Extending, true);
    SaveAndRestore Listening(S->Notice.Listening, Named.has_value());
    if (Error E = PB.parsePassPipeline(PM, Text))
      S->fail(Twine(Source) + "=" + Text + ": " + toString(std::move(E)));
  }

  auto at(SsaPoint Point) const {
    return [*this, Point](auto &PM, OptimizationLevel Level, auto... Phase) {
      extend(Point, PM, Level, Phase...);
    };
  }
};

} // namespace

/// Only the first call counts.
extern "C" void SsaSetReview(Review First) { review(First); }

void ssa::createHookOptions() { option(Start); }

void ssa::registerHooks(PassBuilder &PB, std::shared_ptr<Session> S) {
  review()(Occasion::Registering);
  PB.registerOptimizerLastEPCallback(
      [](auto &&...) { review()(Occasion::PerModulePipeline); });

  Hooks H{PB, std::move(S)};
  PB.registerPipelineStartEPCallback(H.at(Start));
  PB.registerVectorizerStartEPCallback(H.at(BeforeVectorize));
  PB.registerOptimizerLastEPCallback(H.at(Last));
  // A full LTO link has a last point of its own in place of the usual one.
  PB.registerFullLinkTimeOptimizationLastEPCallback(H.at(Last));
}
