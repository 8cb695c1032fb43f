// Presents a session's oracle to LLVM as an alias analysis.

#include "session.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

struct OracleAnalysis : AnalysisInfoMixin<OracleAnalysis> {
  static inline AnalysisKey Key;
  ssa::Session S;

  static StringRef name() { return "ssa-dsg"; }

  class Result : public AAResultBase {
    ssa::Session S;
    std::shared_ptr<SsaOracle> Oracle;

    static SsaMemoryLocation locate(const MemoryLocation &Loc) {
      bool IsFixed = Loc.Size.hasValue() && !Loc.Size.isScalable();
      return {Loc.Ptr, Loc.Size.mayBeBeforePointer(),
              IsFixed ? Loc.Size.getValue().getFixedValue() : ~0ull};
    }

  public:
    Result(const ssa::Session &S, Module &M, FunctionAnalysisManager &FAM)
        : S(S),
          Oracle(S(&SsaCallbacks::NewOracle, &M, &FAM), S.Rust->DisposeOracle) {
    }

    /// Outlives passes on functions, but none that may rewire the module.
    bool invalidate(Module &, const PreservedAnalyses &PA,
                    ModuleAnalysisManager::Invalidator &) {
      auto Checker = PA.getChecker<OracleAnalysis>();
      return (!Checker.preserved() &&
              !Checker.preservedSet<AllAnalysesOn<Function>>()) ||
             S(&SsaCallbacks::IsVoid, Oracle.get());
    }

    AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                      AAQueryInfo &, const Instruction *) {
      return S(&SsaCallbacks::AreApart, Oracle.get(), locate(A), locate(B))
                 ? AliasResult::NoAlias
                 : AliasResult::MayAlias;
    }

    using AAResultBase::getModRefInfo;
    ModRefInfo getModRefInfo(const CallBase *Call, const MemoryLocation &Loc,
                             AAQueryInfo &) {
      return static_cast<ModRefInfo>(
          S(&SsaCallbacks::Touches, Oracle.get(), Call, locate(Loc)));
    }
  };

  Result run(Module &M, ModuleAnalysisManager &MAM) {
    return {S, M,
            MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager()};
  }
};

struct Order {
  Module *M;
  ModuleAnalysisManager *MAM;

  void fill() const {
    if (MAM->getCachedResult<OracleAnalysis>(*M))
      return;
    MAM->getResult<OracleAnalysis>(*M);
    // Alias results that were put together before it existed lack it.
    auto Others = PreservedAnalyses::all();
    Others.abandon<AAManager>();
    auto &Proxy = MAM->getResult<FunctionAnalysisManagerModuleProxy>(*M);
    for (Function &F : *M)
      Proxy.getManager().invalidate(F, Others);
  }
};

/// An order that lasts until it is abandoned. As an analysis it also ends with
/// the manager to which it points.
struct StandingOrder : AnalysisInfoMixin<StandingOrder> {
  static inline AnalysisKey Key;
  std::shared_ptr<std::weak_ptr<Order>> Latest;

  static StringRef name() { return "ssa-dsg-order"; }

  struct Result {
    std::shared_ptr<Order> Kept;

    bool invalidate(Module &, const PreservedAnalyses &PA,
                    ModuleAnalysisManager::Invalidator &) {
      return !PA.getChecker<StandingOrder>().preservedWhenStateless();
    }
  };

  Result run(Module &M, ModuleAnalysisManager &MAM) {
    Result New{std::make_shared<Order>(Order{&M, &MAM})};
    *Latest = New.Kept;
    return New;
  }
};

} // namespace

void ssa::registerAliasAnalysis(PassBuilder &PB, const Session &S) {
  auto Latest = std::make_shared<std::weak_ptr<Order>>();
  PB.registerAnalysisRegistrationCallback([=](ModuleAnalysisManager &MAM) {
    MAM.registerPass([=] { return OracleAnalysis{{}, S}; });
    MAM.registerPass([=] { return StandingOrder{{}, Latest}; });
  });
  PB.registerParseAACallback([S](StringRef Name, AAManager &AA) {
    bool IsOurs = S(&SsaCallbacks::ParseAliasAnalysis, SsaText::of(Name));
    if (IsOurs)
      AA.registerModuleAnalysis<OracleAnalysis>();
    return IsOurs;
  });
  // A pass on functions cannot compute an analysis of the module, so one that
  // was dropped is computed again just before such passes start.
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    Callbacks->registerBeforeNonSkippedPassCallback([=](StringRef Pass,
                                                        Any IR) {
      const auto *M = any_cast<const Module *>(&IR);
      if (M && Pass.ends_with("PassAdaptor") && S(&SsaCallbacks::WantsOracle))
        if (auto Standing = Latest->lock(); Standing && Standing->M == *M)
          Standing->fill();
    });
}

extern "C" {

void SsaOrderOracle(ModuleAnalysisManager *MAM, Module *M) {
  MAM->getResult<StandingOrder>(*M).Kept->fill();
}

void SsaCancelOracle(ModuleAnalysisManager *MAM, Module *M) {
  auto Others = PreservedAnalyses::all();
  Others.abandon<OracleAnalysis>();
  Others.abandon<StandingOrder>();
  MAM->invalidate(*M, Others);
}

} // extern "C"
