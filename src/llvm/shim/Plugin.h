// The table of passes and hooks, as Rust hands it to the registration code.

#ifndef LIBSSA_SHIM_PLUGIN_H
#define LIBSSA_SHIM_PLUGIN_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Passes/PassBuilder.h"

#include "Text.h"

/// A pass with its parameters. Only Rust looks inside.
struct SsaInstance;

/// `RawPass` in registry.rs.
struct SsaPass {
  SsaText Name;
  bool IsRequired;
  bool RunsOnModules;
};

/// `RawHook` in registry.rs.
struct SsaHook {
  SsaText Option;
  SsaText Variable;
  SsaText Default;
  SsaText Help;
};

enum SsaPoint { Start, BeforeVectorize, Last, PointCount };

/// `Changed` in host.rs.
enum class SsaChanged : unsigned { Nothing, Instructions, ControlFlow };

/// The answers of the alias analysis. Only Rust looks inside.
struct SsaOracle;

/// `Fact` in alias.rs.
struct SsaFact {
  llvm::Value *Subject;
  uint32_t Number;
};

/// `MemoryLocation` in alias.rs.
struct SsaMemoryLocation {
  uint32_t Fact;
  bool MayLieBefore;
  uint64_t Size;
};

/// `RawRegistry` in registry.rs.
struct SsaRegistry {
  size_t PassCount;
  SsaPass (*Pass)(size_t Index);
  SsaHook (*Hook)(size_t Point);
  /// Null if the text names no pass of ours.
  SsaInstance *(*Parse)(SsaText Text, size_t *Index);
  void (*Dispose)(SsaInstance *);
  SsaChanged (*RunOnFunction)(const SsaInstance *, llvm::Function *,
                              llvm::FunctionAnalysisManager *);
  SsaChanged (*RunOnModule)(const SsaInstance *, llvm::Module *,
                            llvm::FunctionAnalysisManager *);
  SsaOracle *(*NewOracle)(llvm::Module *, llvm::FunctionAnalysisManager *,
                          SsaSink<SsaFact>);
  void (*DisposeOracle)(SsaOracle *);
  bool (*AreApart)(const SsaOracle *, SsaMemoryLocation, SsaMemoryLocation);
  uint8_t (*Touches)(const SsaOracle *, uint32_t Call, SsaMemoryLocation);
};

namespace ssa {

/// Set once, when the plugin is loaded.
const SsaRegistry &registry();

/// Tells the user, once, that `optnone` made a pass they asked for do nothing.
struct OptnoneNotice {
  /// Cleared while a default pipeline is parsed: nobody asked for that one.
  bool Listening = true;
  /// The names of the passes to speak up for.
  llvm::StringSet<> Requested;
  /// At -O0 every pass that can be skipped is one that the user named.
  bool AllRequested = false;
  bool Given = false;
};

/// Ends the host over a mistake in a pipeline. clang would present a fatal
/// error as a crash of its own.
[[noreturn]] void exitWithUsageError(const llvm::Twine &Message);

void registerPasses(llvm::PassBuilder &PB,
                    std::shared_ptr<OptnoneNotice> Notice);
void registerAliasAnalysis(llvm::PassBuilder &PB);
void createHookOptions();
void registerHooks(llvm::PassBuilder &PB,
                   std::shared_ptr<OptnoneNotice> Notice);

} // namespace ssa

#endif
