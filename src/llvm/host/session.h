// A session, as Rust hands it to the code that registers its passes.

#ifndef LIBSSA_HOST_SESSION_H
#define LIBSSA_HOST_SESSION_H

#include "llvm/Passes/PassBuilder.h"

#include "../ffi.h"

#if LLVM_VERSION_MAJOR < 20
// `Any` tells types by the address of these, so they have to be the host's own.
extern template struct llvm::Any::TypeId<const llvm::Function *>;
extern template struct llvm::Any::TypeId<const llvm::Module *>;
#endif

// Only Rust looks inside these.
struct SsaSession;
struct SsaElement;
struct SsaOracle;

// These are in mod.rs, session.rs and alias.rs too.
enum class SsaChanged : unsigned { Nothing, Instructions, ControlFlow };
enum class SsaLevel : uint8_t { Function, Either, Module };
enum class SsaPoint : uint8_t {
  Start,
  AfterInlining,
  BeforeVectorize,
  Last,
  LastOfFullLink
};

struct SsaTraits {
  SsaText Name;
  bool IsRequired;
  SsaLevel Level;
};

struct SsaSituation {
  SsaPoint Point;
  uint8_t Level;
  bool WillLink;
};

struct SsaAddition {
  SsaText Pipeline;
  SsaSink<SsaText> Fail;
};

struct SsaRun {
  llvm::Module *M;
  llvm::Function *F;
  llvm::FunctionAnalysisManager *FAM;
  llvm::ModuleAnalysisManager *MAM;
};

struct SsaMemoryLocation {
  const llvm::Value *Pointer;
  bool MayLieBefore;
  uint64_t Size;
};

struct SsaCallbacks {
  void (*Names)(SsaSession *, SsaSink<SsaText>);
  /// Null if the text names no pass of ours.
  SsaElement *(*Parse)(SsaSession *, SsaText, SsaTraits *);
  void (*Dispose)(SsaElement *);
  SsaChanged (*Run)(SsaSession *, SsaElement *, SsaRun);
  void (*Extend)(SsaSession *, SsaSituation, SsaSink<const SsaAddition *>);
  void (*Skipped)(SsaSession *, SsaText Pass, const llvm::Function *);

  bool (*ParseAliasAnalysis)(SsaSession *, SsaText);
  bool (*WantsOracle)(SsaSession *);
  SsaOracle *(*NewOracle)(SsaSession *, llvm::Module *,
                          llvm::FunctionAnalysisManager *);
  void (*DisposeOracle)(SsaOracle *);
  bool (*IsVoid)(SsaSession *, SsaOracle *);
  bool (*AreApart)(SsaSession *, SsaOracle *, SsaMemoryLocation,
                   SsaMemoryLocation);
  uint8_t (*Touches)(SsaSession *, SsaOracle *, const llvm::CallBase *,
                     SsaMemoryLocation);
};

namespace ssa {

struct Session {
  const SsaCallbacks *Rust;
  std::shared_ptr<SsaSession> State;

  template <typename Callback, typename... Types>
  auto operator()(Callback SsaCallbacks::*Which, Types... Arguments) const {
    return (Rust->*Which)(State.get(), Arguments...);
  }
};

void registerPasses(llvm::PassBuilder &PB, const Session &S);
void registerAliasAnalysis(llvm::PassBuilder &PB, const Session &S);

} // namespace ssa

#endif
