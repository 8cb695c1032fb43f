// What attributes and LLVM's knowledge of the C library say about a call.

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;

/// LLVM tells what it knows of a function only by adding attributes to it. An
/// analysis must not, so it asks about twins in a module of its own.
struct SsaLibrary {
  TargetLibraryInfoImpl Known;
  Module Twins;

  explicit SsaLibrary(Module &M)
      : Known(Triple(M.getTargetTriple())), Twins("twins", M.getContext()) {
    Twins.setTargetTriple(M.getTargetTriple());
    Twins.setDataLayout(M.getDataLayout());
  }
};

// These are in library.rs too.
struct SsaMemory {
  uint32_t Effects, Reads, Arguments, Inaccessible, Other;

  static SsaMemory of(MemoryEffects Effects) {
    return {
        Effects.toIntValue(), MemoryEffects::readOnly().toIntValue(),
        MemoryEffects::argMemOnly().toIntValue(),
        MemoryEffects::inaccessibleMemOnly().toIntValue(),
        MemoryEffects(IRMemLocation::Other, ModRefInfo::ModRef).toIntValue()};
  }
};

struct SsaCallFacts {
  SsaMemory Memory;
  Value *Resized, *Freed, *PassedOn;
  bool Allocates, ReturnsNoAlias, HasNoCallback, IsHint;
};

struct SsaArgumentFacts {
  bool MayRead, MayWrite, MayKeep, MayReturn;
};

template <typename Test>
static SsaArgumentFacts argumentFacts(Test Has, std::pair<bool, bool> Escapes) {
  return {!Has(Attribute::ReadNone) && !Has(Attribute::WriteOnly),
          !Has(Attribute::ReadNone) && !Has(Attribute::ReadOnly), Escapes.first,
          Escapes.second};
}

#if LLVM_VERSION_MAJOR >= 21
static std::pair<bool, bool> escapes(CaptureInfo Info) {
  return {capturesAnyProvenance(Info.getOtherComponents()),
          capturesAnyProvenance(Info.getRetComponents())};
}
#endif

extern "C" {

SsaLibrary *SsaOpenLibrary(Module *M) { return new SsaLibrary(*M); }

void SsaCloseLibrary(SsaLibrary *Library) { delete Library; }

/// Null unless it calls a declared function of the library.
Function *SsaTwin(SsaLibrary *Library, CallBase *Call) {
  TargetLibraryInfo TLI(Library->Known, Call->getFunction());
  LibFunc Which;
  if (!TLI.getLibFunc(*Call, Which) || !TLI.has(Which) ||
      !Call->getCalledFunction()->isDeclaration())
    return nullptr;
  StringRef Name = Call->getCalledFunction()->getName();
  if (Function *Twin = Library->Twins.getFunction(Name))
    return Twin;
  auto *Twin = Function::Create(
      Call->getFunctionType(), Function::ExternalLinkage, Name, Library->Twins);
  inferNonMandatoryLibFuncAttrs(*Twin, TLI);
  return Twin;
}

SsaCallFacts SsaFactsOfCall(SsaLibrary *Library, CallBase *Call) {
  TargetLibraryInfo TLI(Library->Known, Call->getFunction());
  Type *Byte = Type::getInt8Ty(Call->getContext());
  auto *Intrinsic = dyn_cast<IntrinsicInst>(Call);
  return {SsaMemory::of(Call->getMemoryEffects()),
          getReallocatedOperand(Call),
          getFreedOperand(Call, &TLI),
          getArgumentAliasingToReturnedPointer(Call, false),
          getInitialValueOfAllocation(Call, &TLI, Byte) != nullptr,
          Call->returnDoesNotAlias(),
          Call->hasFnAttr(Attribute::NoCallback),
          Intrinsic && Intrinsic->isAssumeLikeIntrinsic()};
}

SsaCallFacts SsaFactsOfTwin(Function *Twin, CallBase *Call) {
  auto IsA = [&](AllocFnKind Kind) {
    return (Twin->getAttributes().getAllocKind() & Kind) !=
           AllocFnKind::Unknown;
  };
  return {SsaMemory::of(Twin->getMemoryEffects()),
          IsA(AllocFnKind::Realloc) ? Call->getArgOperand(0) : nullptr,
          IsA(AllocFnKind::Free) ? Call->getArgOperand(0) : nullptr,
          nullptr,
          IsA(AllocFnKind::Uninitialized | AllocFnKind::Zeroed),
          Twin->returnDoesNotAlias(),
          Twin->hasFnAttribute(Attribute::NoCallback),
          false};
}

SsaArgumentFacts SsaFactsOfArgument(CallBase *Call, unsigned I) {
  auto Has = [&](Attribute::AttrKind Kind) {
    return Kind == Attribute::ReadOnly ? Call->onlyReadsMemory(I)
                                       : Call->paramHasAttr(I, Kind);
  };
#if LLVM_VERSION_MAJOR >= 21
  return argumentFacts(Has, escapes(Call->getCaptureInfo(I)));
#else
  return argumentFacts(Has,
                       {!Call->doesNotCapture(I), !Call->doesNotCapture(I)});
#endif
}

SsaArgumentFacts SsaFactsOfParameter(Function *Twin, unsigned I) {
  AttributeSet Set = Twin->getAttributes().getParamAttrs(I);
  auto Has = [&](Attribute::AttrKind Kind) { return Set.hasAttribute(Kind); };
#if LLVM_VERSION_MAJOR >= 21
  return argumentFacts(Has, escapes(Set.getCaptureInfo()));
#else
  return argumentFacts(
      Has, {!Has(Attribute::NoCapture), !Has(Attribute::NoCapture)});
#endif
}

} // extern "C"
