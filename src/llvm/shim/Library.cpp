// What attributes and LLVM's knowledge of the C library say about a call.

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

#include "Text.h"
#include "Versions.h"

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

  Function *twin(CallBase &Call, const TargetLibraryInfo &TLI) {
    LibFunc Which;
    if (!TLI.getLibFunc(Call, Which) || !TLI.has(Which) ||
        !Call.getCalledFunction()->isDeclaration())
      return nullptr;
    StringRef Name = Call.getCalledFunction()->getName();
    if (Function *Twin = Twins.getFunction(Name))
      return Twin;
    auto *Twin = Function::Create(Call.getFunctionType(),
                                  GlobalValue::ExternalLinkage, Name, Twins);
    inferNonMandatoryLibFuncAttrs(*Twin, TLI);
    return Twin;
  }
};

namespace {

/// These are in library.rs too.
enum class Returns : uint8_t { Unknown, Operands, Allocation, Fresh };

struct Contract {
  Returns Result;
  bool ReadsElsewhere, WritesElsewhere, MayCallBack, MayLend;
};

struct Treatment {
  bool Reads, Writes, IsKept, IsReturned, IsEnded;
};

/// Whether a call may keep an argument, and whether it may return it.
std::pair<bool, bool> captures(CallBase &Call, AttributeList Inferred,
                               unsigned I) {
#if LLVM_VERSION_MAJOR >= 21
  CaptureInfo Info =
      Call.getCaptureInfo(I) & Inferred.getParamAttrs(I).getCaptureInfo();
  return {capturesAnyProvenance(Info.getOtherComponents()),
          capturesAnyProvenance(Info.getRetComponents())};
#else
  bool May = !Call.doesNotCapture(I) &&
             !Inferred.hasParamAttr(I, Attribute::NoCapture);
  return {May, May};
#endif
}

} // namespace

extern "C" {

SsaLibrary *SsaOpenLibrary(Module *M) { return new SsaLibrary(*M); }

void SsaCloseLibrary(SsaLibrary *Library) { delete Library; }

/// Hands over a treatment for each argument, and each operand of a bundle.
void SsaContract(SsaLibrary *Library, CallBase *Call, Contract *Out,
                 SsaSink<Treatment> Sink) {
  TargetLibraryInfo TLI(Library->Known, Call->getFunction());
  Function *Twin = Library->twin(*Call, TLI);
  AttributeList Inferred = Twin ? Twin->getAttributes() : AttributeList();
  auto IsA = [&](AllocFnKind Kind) {
    return (Inferred.getAllocKind() & Kind) != AllocFnKind::Unknown;
  };

  MemoryEffects Effects = Call->getMemoryEffects();
  if (!Call->hasOperandBundles())
    Effects &= Inferred.getMemoryEffects();
  ModRefInfo OnArguments = Effects.getModRef(IRMemLocation::ArgMem);
  ModRefInfo Elsewhere = Effects.getWithoutLoc(IRMemLocation::ArgMem)
                             .getWithoutLoc(IRMemLocation::InaccessibleMem)
                             .getModRef();
  bool MayCallBack = isModOrRefSet(Effects.getModRef(IRMemLocation::Other));

  // `captures(none)` does not stop a callee from passing a pointer on.
  bool MayLend = !Call->hasFnAttr(Attribute::NoCallback) &&
                 !isa<IntrinsicInst>(Call) && !(Twin && !MayCallBack);

  Value *Resized = IsA(AllocFnKind::Realloc) ? Call->getArgOperand(0)
                                             : getReallocatedOperand(Call);
  Value *Ended = IsA(AllocFnKind::Free) ? Call->getArgOperand(0)
                                        : getFreedOperand(Call, &TLI);
  if (Call->isLifetimeStartOrEnd())
    Ended = Call->getArgOperand(Call->arg_size() - 1);
  Value *PassedOn = isa<IntrinsicInst>(Call) && Call->doesNotAccessMemory()
                        ? getArgumentAliasingToReturnedPointer(
                              Call, /*MustPreserveNullness=*/false)
                        : nullptr;
  auto *Hint = dyn_cast<IntrinsicInst>(Call);
  bool IsOnlyHint =
      Hint && Hint->isAssumeLikeIntrinsic() && Call->getType()->isVoidTy();

  Returns Result = Returns::Unknown;
  if (PassedOn)
    Result = Returns::Operands;
  else if (Resized || IsA(AllocFnKind::Uninitialized | AllocFnKind::Zeroed) ||
           getInitialValueOfAllocation(Call, &TLI,
                                       Type::getInt8Ty(Call->getContext())))
    Result = Returns::Allocation;
  else if (Call->returnDoesNotAlias() ||
           Inferred.hasRetAttr(Attribute::NoAlias))
    Result = Returns::Fresh;
  *Out = {Result, isRefSet(Elsewhere), isModSet(Elsewhere), MayCallBack,
          MayLend};

  for (Use &U : Call->data_ops()) {
    unsigned I = U.getOperandNo();
    auto Has = [&](Attribute::AttrKind Kind) {
      return Inferred.hasParamAttr(I, Kind);
    };
    bool IsEnded = (U == Ended || U == Resized) && Call->isArgOperand(&U) &&
                   count(Call->args(), U.get()) == 1;
    if (IsEnded || IsOnlyHint || U == PassedOn) {
      Sink({false, false, false, U == Resized || U == PassedOn, IsEnded});
    } else if (!U->getType()->isPointerTy() || !Call->isArgOperand(&U)) {
      Sink({isRefSet(OnArguments), isModSet(OnArguments), true, false, false});
    } else {
      auto [IsKept, IsReturned] = captures(*Call, Inferred, I);
      bool IsCopied = Call->isByValArgument(I);
      bool IsTouched =
          !Call->doesNotAccessMemory(I) && !Has(Attribute::ReadNone);
      Sink({IsCopied ||
                (isRefSet(OnArguments) && IsTouched &&
                 !Call->onlyWritesMemory(I) && !Has(Attribute::WriteOnly)),
            isModSet(OnArguments) && IsTouched && !Call->onlyReadsMemory(I) &&
                !Has(Attribute::ReadOnly),
            IsKept || (IsReturned && !Call->getType()->isPointerTy()),

            // LLVM takes `ctermid` not to capture what it returns.
            IsReturned || (Twin && Result == Returns::Unknown), false});
    }
  }
}

bool SsaPassesByValue(CallBase *Call, unsigned Index) {
  return Call->isPassPointeeByValueArgument(Index);
}

} // extern "C"
