// Presents the data-structure graph to LLVM as the alias analysis `ssa-aa`.
//
// Rust numbers what it knows of each value. This file keeps those numbers for
// as long as they can be trusted, while other passes change the IR.

#include "Plugin.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueMap.h"

using namespace llvm;
using ssa::registry;

namespace {

/// How many of the instructions behind a pointer are checked for changes.
constexpr size_t MaxAncestors = 16;
/// An instruction with more operands is too slow to check at each query.
constexpr unsigned MaxOperands = 64;

class Tracker {
  struct Entry {
    uint32_t Fact;
    hash_code Operands;
  };

  struct Config : ValueMapConfig<const Value *> {
    enum { FollowRAUW = false };
    using ExtraData = Tracker *;
    static void onRAUW(Tracker *T, const Value *Old, const Value *New) {
      T->noteReplacement(Old, New);
    }
    static void onDelete(Tracker *, const Value *) {}
    static mutex_type *getMutex(Tracker *) { return nullptr; }
  };

  /// Drops the entry of a value that is deleted.
  ValueMap<const Value *, Entry, Config> Entries{this};

  void noteReplacement(const Value *Old, const Value *New) {
    if (isa<UndefValue>(New))
      return;
    // Two objects may have become one, as when memcpyopt merges stack slots.
    if (isa<AllocaInst, GlobalValue>(Old)) {
      auto *Slot = dyn_cast<AllocaInst>(Old);
      if (!Slot || !Slot->getParent()) {
        IsVoid = true;
        return;
      }
      if (Distrusted.insert(Slot->getFunction()).second)
        for (const BasicBlock &BB : *Slot->getFunction())
          for (const Instruction &I : BB)
            forget(&I);
      return;
    }
    // One instruction may now do the work of both.
    auto *A = dyn_cast<Instruction>(Old), *B = dyn_cast<Instruction>(New);
    if (A && B && A->getOpcode() == B->getOpcode() &&
        recorded(A) != recorded(B))
      forget(B);
  }

  void forget(const Value *V) {
    if (auto It = Entries.find(V); It != Entries.end())
      It->second.Fact = NoFact;
  }

  /// Stays the same if an operand gives way to one with the same facts.
  hash_code hashOperands(const Instruction *I) const {
    hash_code Hash = 0;
    for (const Value *V : I->operands())
      Hash = isa<Constant>(V) ? hash_combine(Hash, V)
                              : hash_combine(Hash, recorded(V));
    return Hash;
  }

  SmallPtrSet<const Function *, 4> Distrusted;
  bool IsVoid = false;

public:
  static constexpr uint32_t NoFact = ~0u;

  void add(SsaFact Fact) { Entries[Fact.Subject].Fact = Fact.Number; }

  void seal() {
    for (auto Pair : Entries)
      if (auto *I = dyn_cast<Instruction>(Pair.first))
        Pair.second.Operands = hashOperands(I);
  }

  uint32_t recorded(const Value *V) const {
    auto It = Entries.find(V);
    return It == Entries.end() ? NoFact : It->second.Fact;
  }

  /// Some passes give an old instruction new operands.
  bool isUnchanged(const Value *V) const {
    SmallSetVector<const Value *, MaxAncestors> Ancestors;
    Ancestors.insert(V);
    for (size_t N = 0; N < std::min(Ancestors.size(), MaxAncestors); ++N) {
      auto *I = dyn_cast<Instruction>(Ancestors[N]);
      auto It = I ? Entries.find(I) : Entries.end();
      if (It == Entries.end())
        continue;
      if (I->getNumOperands() > MaxOperands ||
          It->second.Operands != hashOperands(I))
        return false;
      Ancestors.insert(I->value_op_begin(), I->value_op_end());
    }
    return !IsVoid;
  }
};

struct GraphAnalysis : AnalysisInfoMixin<GraphAnalysis> {
  static inline AnalysisKey Key;
  std::shared_ptr<ssa::Session> S;

  static StringRef name() { return "ssa-dsg"; }

  class Result : public AAResultBase {
    std::unique_ptr<Tracker> Facts = std::make_unique<Tracker>();
    std::shared_ptr<SsaOracle> Oracle;

    SsaMemoryLocation locate(const MemoryLocation &Loc) const {
      bool IsFixed = Loc.Size.hasValue() && !Loc.Size.isScalable();
      return {Facts->recorded(Loc.Ptr), Loc.Size.mayBeBeforePointer(),
              IsFixed ? Loc.Size.getValue().getFixedValue() : ~0ull};
    }

  public:
    Result(Module &M, FunctionAnalysisManager &FAM, ssa::Session &S) {
      auto Add = [](void *T, SsaFact Fact) {
        static_cast<Tracker *>(T)->add(Fact);
      };
      Oracle = {
          registry().NewOracle(&M, &FAM, {Facts.get(), Add}, S.passErrors()),
          registry().DisposeOracle};
      Facts->seal();
    }

    /// Outlives passes on functions, but none that may rewire the module.
    bool invalidate(Module &, const PreservedAnalyses &PA,
                    ModuleAnalysisManager::Invalidator &) {
      auto Checker = PA.getChecker<GraphAnalysis>();
      return !Checker.preserved() &&
             !Checker.preservedSet<AllAnalysesOn<Function>>();
    }

    AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                      AAQueryInfo &, const Instruction *) {
      return registry().AreApart(Oracle.get(), locate(A), locate(B)) &&
                     Facts->isUnchanged(A.Ptr) && Facts->isUnchanged(B.Ptr)
                 ? AliasResult::NoAlias
                 : AliasResult::MayAlias;
    }

    using AAResultBase::getModRefInfo;
    ModRefInfo getModRefInfo(const CallBase *Call, const MemoryLocation &Loc,
                             AAQueryInfo &) {
      auto Answer = static_cast<ModRefInfo>(
          registry().Touches(Oracle.get(), Facts->recorded(Call), locate(Loc)));
      return !isModAndRefSet(Answer) && Facts->isUnchanged(Call) &&
                     Facts->isUnchanged(Loc.Ptr)
                 ? Answer
                 : ModRefInfo::ModRef;
    }
  };

  Result run(Module &M, ModuleAnalysisManager &MAM) {
    return {M,
            MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
            *S};
  }
};

/// LLVM would name these two after their C++ types.
struct RequireGraph : RequireAnalysisPass<GraphAnalysis, Module> {
  static StringRef name() { return "require<ssa-dsg>"; }
};

struct InvalidateGraph : InvalidateAnalysisPass<GraphAnalysis> {
  static StringRef name() { return "invalidate<ssa-dsg>"; }
};

} // namespace

void ssa::registerAliasAnalysis(PassBuilder &PB, std::shared_ptr<Session> S) {
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    for (StringRef Name :
         {GraphAnalysis::name(), RequireGraph::name(), InvalidateGraph::name()})
      Callbacks->addClassToPassName(Name, Name);
  PB.registerAnalysisRegistrationCallback([S](ModuleAnalysisManager &MAM) {
    MAM.registerPass([S] { return GraphAnalysis{{}, S}; });
  });
  PB.registerParseAACallback([](StringRef Name, AAManager &AA) {
    if (Name == "ssa-aa")
      AA.registerModuleAnalysis<GraphAnalysis>();
    return Name == "ssa-aa";
  });
  PB.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &MPM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == RequireGraph::name())
          MPM.addPass(RequireGraph());
        else if (Name == InvalidateGraph::name())
          MPM.addPass(InvalidateGraph());
        else
          return false;
        // Results that were put together before this one existed lack it.
        MPM.addPass(createModuleToFunctionPassAdaptor(
            InvalidateAnalysisPass<AAManager>()));
        return true;
      });
}
