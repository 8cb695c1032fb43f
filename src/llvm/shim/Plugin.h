// The table of passes and hooks, as Rust hands it to the registration code.

#ifndef LIBSSA_SHIM_PLUGIN_H
#define LIBSSA_SHIM_PLUGIN_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Passes/PassBuilder.h"

#include "Text.h"

#if LLVM_VERSION_MAJOR < 20
// `Any` tells types by the address of this, so it has to be the host's own.
extern template struct llvm::Any::TypeId<const llvm::Function *>;
#endif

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

/// `MemoryLocation` in alias.rs.
struct SsaMemoryLocation {
  const llvm::Value *Pointer;
  bool MayLieBefore;
  uint64_t Size;
};

/// `RawRegistry` in registry.rs.
struct SsaRegistry {
  size_t PassCount;
  SsaPass (*Pass)(size_t Index);
  SsaHook (*Hook)(size_t Point);
  /// Null if the text names no pass of ours.
  SsaInstance *(*Parse)(SsaText Text, size_t *Index, SsaSink<SsaText> Fail);
  void (*Dispose)(SsaInstance *);
  SsaChanged (*RunOnFunction)(const SsaInstance *, llvm::Function *,
                              llvm::FunctionAnalysisManager *,
                              SsaSink<SsaText> Fail);
  SsaChanged (*RunOnModule)(const SsaInstance *, llvm::Module *,
                            llvm::FunctionAnalysisManager *,
                            SsaSink<SsaText> Fail);
  SsaOracle *(*NewOracle)(llvm::Module *, llvm::FunctionAnalysisManager *,
                          SsaSink<SsaText> Fail);
  void (*DisposeOracle)(SsaOracle *);
  bool (*IsVoid)(const SsaOracle *, SsaSink<SsaText> Fail);
  bool (*AreApart)(const SsaOracle *, SsaMemoryLocation, SsaMemoryLocation,
                   SsaSink<SsaText> Fail);
  uint8_t (*Touches)(const SsaOracle *, const llvm::CallBase *,
                     SsaMemoryLocation, SsaSink<SsaText> Fail);
};

namespace ssa {

/// Only the first call counts.
void setRegistry(const SsaRegistry &Registry);
const SsaRegistry &registry();

/// What the passes of one `PassBuilder` share.
struct Session {
  /// Whether an error is kept for the caller, rather than ending the process.
  bool KeepsErrors = false;
  std::optional<std::string> Error;

  /// To tell the user, once, that `optnone` made a pass they asked for do
  /// nothing.
  struct {
    /// Cleared while a default pipeline is parsed: nobody asked for that one.
    bool Listening = true;
    /// The names of the passes to speak up for.
    llvm::StringSet<> Requested;
    /// At -O0 every pass that can be skipped is one that the user named.
    bool AllRequested = false;
    bool Given = false;
  } Notice;

  /// Reports a mistake in a pipeline.
  void fail(const llvm::Twine &Message);
  /// For the errors of a pipeline's text, and those of running passes.
  SsaSink<SsaText> usageErrors();
  SsaSink<SsaText> passErrors();
};

void registerPasses(llvm::PassBuilder &PB, std::shared_ptr<Session> S);
void registerAliasAnalysis(llvm::PassBuilder &PB, std::shared_ptr<Session> S);
void createHookOptions();
void registerHooks(llvm::PassBuilder &PB, std::shared_ptr<Session> S);

} // namespace ssa

#endif
