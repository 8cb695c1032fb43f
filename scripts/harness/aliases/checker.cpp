// A plugin for opt that tests an alias analysis against a run of the program.
//
//   record-accesses   makes the module report to runtime.cpp
//   judge-aliases     reads the log at $ALIASES_LOG, and prints each answer of
//                     the -aa-pipeline that it contradicts
//   faulty-aa         is an alias analysis that is wrong on purpose
//
// Both passes must get the same module, since sites are known by number.

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <fstream>
#include <map>

using namespace llvm;

namespace {

/// An access, or without a location a call.
struct Site {
  Instruction *I;
  std::optional<MemoryLocation> Location;
  bool IsWrite = false;
};

std::vector<Site> sitesOf(Module &M) {
  std::vector<Site> Sites;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        Sites.push_back({&I, MemoryLocation::getForSource(Copy)});
      if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
        Sites.push_back({&I, MemoryLocation::getForDest(Fill), true});
      else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
        Sites.push_back({&I, MemoryLocation::get(&I), !isa<LoadInst>(I)});
      else if (isa<CallBase>(I) && !isa<IntrinsicInst>(I))
        Sites.push_back({&I, std::nullopt});
    }
  return Sites;
}

Value *callRuntime(IRBuilder<> &B, StringRef Name, ArrayRef<Value *> Arguments,
                   Type *Result = nullptr) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  auto *Ty = FunctionType::get(Result ? Result : B.getVoidTy(), Types, false);
  Module *M = B.GetInsertBlock()->getModule();
  return B.CreateCall(M->getOrInsertFunction(Name, Ty), Arguments);
}

/// Each stack slot is a new allocation, whatever was at its address before.
void renewSlots(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  IRBuilder<> B(&F.getEntryBlock().front());
  for (Argument &A : F.args())
    if (uint64_t Size = A.getPassPointeeByValueCopySize(DL))
      callRuntime(B, "aliases_renew", {&A, B.getInt64(Size)});
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      B.SetInsertPoint(Slot->getNextNode());
      Value *Count = B.CreateZExtOrTrunc(Slot->getArraySize(), B.getInt64Ty());
      Value *Each = B.getInt64(DL.getTypeAllocSize(Slot->getAllocatedType()));
      callRuntime(B, "aliases_renew", {Slot, B.CreateMul(Count, Each)});
    }
}

struct Record : PassInfoMixin<Record> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    // Or else the linker lets equal constants share their bytes.
    for (GlobalVariable &G : M.globals())
      G.setUnnamedAddr(GlobalValue::UnnamedAddr::None);

    std::vector<Site> Sites = sitesOf(M);
    DenseMap<Function *, Value *> Depths;
    for (Function &F : M)
      if (!F.isDeclaration()) {
        renewSlots(F);
        IRBuilder<> B(&F.getEntryBlock().front());
        Depths[&F] = callRuntime(B, "aliases_enter", {}, B.getInt32Ty());
      }

    for (auto [Index, S] : enumerate(Sites)) {
      IRBuilder<> B(S.I);
      Value *Depth = Depths[S.I->getFunction()], *Number = B.getInt32(Index);
      if (!S.Location) {
        callRuntime(B, "aliases_call", {Depth, Number});
        continue;
      }
      auto *Bulk = dyn_cast<MemIntrinsic>(S.I);
      Value *Size =
          Bulk ? B.CreateZExtOrTrunc(Bulk->getLength(), B.getInt64Ty())
               : B.CreateTypeSize(B.getInt64Ty(), S.Location->Size.getValue());
      callRuntime(B, S.IsWrite ? "aliases_write" : "aliases_read",
                  {Depth, Number, const_cast<Value *>(S.Location->Ptr), Size});
    }
    return PreservedAnalyses::none();
  }
};

struct Judge : PassInfoMixin<Judge> {
  /// Printing an instruction takes time in the size of the module.
  static constexpr unsigned MaxShown = 10;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto &FAM =
        MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    std::vector<Site> Sites = sitesOf(M);
    const char *Path = getenv("ALIASES_LOG");
    std::ifstream Log(Path ? Path : "");
    if (!Log)
      reportFatalUsageError("ALIASES_LOG must name a file to read");

    std::map<std::string, unsigned> Counts;
    const Site *Previous = nullptr;
    std::string Kind;
    for (size_t First, Second, Shown = 0; Log >> Kind >> First >> Second;) {
      const Site &A = Sites.at(First), &B = Sites.at(Second);
      Function &F = *A.I->getFunction();
      AAResults &AA = FAM.getResult<AAManager>(F);
      ++Counts[Kind];
      if (Kind == "ran") {
        // An analysis that never answers is never wrong, so see that it does.
        if (Previous && Previous->I->getFunction() == &F)
          Counts["parted"] += AA.isNoAlias(*Previous->Location, *A.Location);
        Previous = &A;
      } else if (isDenied(AA, Kind, A, B)) {
        ++Counts[Kind == "meets" ? "wrong_alias" : "wrong_modref"];
        if (Shown++ < MaxShown)
          outs() << "in @" << F.getName() << ", against the analysis:\n"
                 << *A.I << "\n"
                 << Kind << "\n"
                 << *B.I << "\n";
      }
    }
    outs() << "total:";
    for (auto &[Name, Count] : Counts)
      outs() << " " << Name << "=" << Count;
    outs() << "\n";
    return PreservedAnalyses::all();
  }

  static bool isDenied(AAResults &AA, StringRef Kind, const Site &A,
                       const Site &B) {
    if (Kind == "meets")
      return AA.isNoAlias(*A.Location, *B.Location);
    ModRefInfo Answer = AA.getModRefInfo(A.I, B.Location);
    return Kind == "writes" ? !isModSet(Answer) : !isRefSet(Answer);
  }
};

/// Takes each loaded pointer for fresh memory, and globals for out of the reach
/// of calls.
struct FaultyAA : AnalysisInfoMixin<FaultyAA> {
  static inline AnalysisKey Key;

  struct Result : AAResultBase {
    AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                      AAQueryInfo &, const Instruction *) {
      auto *X = getUnderlyingObject(A.Ptr), *Y = getUnderlyingObject(B.Ptr);
      return X != Y && (isa<LoadInst>(X) || isa<LoadInst>(Y))
                 ? AliasResult::NoAlias
                 : AliasResult::MayAlias;
    }

    using AAResultBase::getModRefInfo;
    ModRefInfo getModRefInfo(const CallBase *, const MemoryLocation &Loc,
                             AAQueryInfo &) {
      return isa<GlobalVariable>(Loc.Ptr) ? ModRefInfo::NoModRef
                                          : ModRefInfo::ModRef;
    }
  };

  Result run(Function &, FunctionAnalysisManager &) { return Result(); }
};

void registerAll(PassBuilder &PB) {
  PB.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &FAM) {
    FAM.registerPass([] { return FaultyAA(); });
  });
  PB.registerParseAACallback([](StringRef Name, AAManager &AA) {
    if (Name == "faulty-aa")
      AA.registerFunctionAnalysis<FaultyAA>();
    return Name == "faulty-aa";
  });
  PB.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &MPM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "record-accesses")
          MPM.addPass(Record());
        else if (Name == "judge-aliases")
          MPM.addPass(Judge());
        else
          return false;
        return true;
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "alias-checker", "1", registerAll};
}
