// Presents the data-structure graph to LLVM as the alias analysis `ssa-aa`.

#include "Plugin.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using ssa::registry;

namespace {

struct GraphAnalysis : AnalysisInfoMixin<GraphAnalysis> {
  static inline AnalysisKey Key;
  std::shared_ptr<ssa::Session> S;

  static StringRef name() { return "ssa-dsg"; }

  class Result : public AAResultBase {
    std::shared_ptr<ssa::Session> S;
    std::shared_ptr<SsaOracle> Oracle;

    static SsaMemoryLocation locate(const MemoryLocation &Loc) {
      bool IsFixed = Loc.Size.hasValue() && !Loc.Size.isScalable();
      return {Loc.Ptr, Loc.Size.mayBeBeforePointer(),
              IsFixed ? Loc.Size.getValue().getFixedValue() : ~0ull};
    }

  public:
    Result(Module &M, FunctionAnalysisManager &FAM,
           std::shared_ptr<ssa::Session> S)
        : S(S), Oracle(registry().NewOracle(&M, &FAM, S->passErrors()),
                       registry().DisposeOracle) {}

    /// Outlives passes on functions, but none that may rewire the module.
    bool invalidate(Module &, const PreservedAnalyses &PA,
                    ModuleAnalysisManager::Invalidator &) {
      auto Checker = PA.getChecker<GraphAnalysis>();
      return (!Checker.preserved() &&
              !Checker.preservedSet<AllAnalysesOn<Function>>()) ||
             registry().IsVoid(Oracle.get(), S->passErrors());
    }

    AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                      AAQueryInfo &, const Instruction *) {
      return registry().AreApart(Oracle.get(), locate(A), locate(B),
                                 S->passErrors())
                 ? AliasResult::NoAlias
                 : AliasResult::MayAlias;
    }

    using AAResultBase::getModRefInfo;
    ModRefInfo getModRefInfo(const CallBase *Call, const MemoryLocation &Loc,
                             AAQueryInfo &) {
      return static_cast<ModRefInfo>(
          registry().Touches(Oracle.get(), Call, locate(Loc), S->passErrors()));
    }
  };

  Result run(Module &M, ModuleAnalysisManager &MAM) {
    return {M,
            MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
            S};
  }
};

/// What the pipeline asks of the graph.
struct Demand {
  bool IsQueried = false;
  bool IsRequired = false;
  bool IsExplained = false;
  /// Set while a `StandingOrder` lasts.
  Module *M = nullptr;
  ModuleAnalysisManager *MAM = nullptr;

  void compute() const {
    if (MAM->getCachedResult<GraphAnalysis>(*M))
      return;
    MAM->getResult<GraphAnalysis>(*M);
    // Alias results that were put together before it existed lack it.
    auto Others = PreservedAnalyses::all();
    Others.abandon<AAManager>();
    auto &Proxy = MAM->getResult<FunctionAnalysisManagerModuleProxy>(*M);
    for (Function &F : *M)
      Proxy.getManager().invalidate(F, Others);
  }

  /// A pass on functions cannot compute an analysis of the module, so a graph
  /// that was dropped is computed again just before such passes start.
  void beforePass(StringRef Class, const Any &IR) {
    if (IsQueried && !IsRequired && !std::exchange(IsExplained, true))
      errs() << "libssa: warning: ssa-aa knows nothing, since the pipeline "
                "has no require<ssa-dsg>.\n";
    const auto *Subject = any_cast<const Module *>(&IR);
    if (IsQueried && Subject && *Subject == M && Class.ends_with("PassAdaptor"))
      compute();
  }
};

/// Lasts from `require<ssa-dsg>` until `invalidate<ssa-dsg>`. As an analysis it
/// also ends with its manager, to which the demand points.
struct StandingOrder : AnalysisInfoMixin<StandingOrder> {
  static inline AnalysisKey Key;
  std::shared_ptr<Demand> D;

  static StringRef name() { return "ssa-dsg-order"; }

  struct Result {
    std::shared_ptr<Demand> Ends;

    bool invalidate(Module &, const PreservedAnalyses &PA,
                    ModuleAnalysisManager::Invalidator &) {
      return !PA.getChecker<StandingOrder>().preservedWhenStateless();
    }
  };

  Result run(Module &, ModuleAnalysisManager &) {
    return {{D.get(), [Owner = D](Demand *) { Owner->M = nullptr; }}};
  }
};

struct RequireGraph : PassInfoMixin<RequireGraph> {
  static StringRef name() { return "require<ssa-dsg>"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    Demand &D = *MAM.getResult<StandingOrder>(M).Ends;
    D.M = &M;
    D.MAM = &MAM;
    D.compute();
    return PreservedAnalyses::all();
  }
};

struct InvalidateGraph : PassInfoMixin<InvalidateGraph> {
  static StringRef name() { return "invalidate<ssa-dsg>"; }

  PreservedAnalyses run(Module &, ModuleAnalysisManager &) {
    auto Others = PreservedAnalyses::all();
    Others.abandon<GraphAnalysis>();
    Others.abandon<StandingOrder>();
    return Others;
  }
};

} // namespace

void ssa::registerAliasAnalysis(PassBuilder &PB, std::shared_ptr<Session> S) {
  auto D = std::make_shared<Demand>();
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks()) {
    for (StringRef Name :
         {GraphAnalysis::name(), RequireGraph::name(), InvalidateGraph::name()})
      Callbacks->addClassToPassName(Name, Name);
    Callbacks->registerBeforeNonSkippedPassCallback(
        [D](StringRef Class, Any IR) { D->beforePass(Class, IR); });
  }
  PB.registerAnalysisRegistrationCallback([S, D](ModuleAnalysisManager &MAM) {
    MAM.registerPass([S] { return GraphAnalysis{{}, S}; });
    MAM.registerPass([D] { return StandingOrder{{}, D}; });
  });
  PB.registerParseAACallback([D](StringRef Name, AAManager &AA) {
    if (Name != "ssa-aa")
      return false;
    AA.registerModuleAnalysis<GraphAnalysis>();
    return D->IsQueried = true;
  });
  PB.registerPipelineParsingCallback(
      [D](StringRef Name, ModulePassManager &MPM,
          ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == RequireGraph::name()) {
          MPM.addPass(RequireGraph());
          return D->IsRequired = true;
        }
        if (Name == InvalidateGraph::name())
          MPM.addPass(InvalidateGraph());
        return Name == InvalidateGraph::name();
      });
}
