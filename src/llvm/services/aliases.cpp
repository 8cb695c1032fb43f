// What instructions may do to memory.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// Whether it allocates, or is a function of the C library that only computes
/// or works on its arguments. LLVM leaves `nosync` off those.
static bool isSequentialLibraryCall(CallBase &Call, TargetLibraryInfo &TLI) {
  if (Call.hasFnAttr(Attribute::AllocKind))
    return true;
  LibFunc Known;
  if (!TLI.getLibFunc(Call, Known) || !TLI.has(Known) ||
      !Call.getCalledFunction()->isDeclaration())
    return false;
  auto IsPointer = [](Value *V) { return V->getType()->isPointerTy(); };
  return Call.onlyAccessesArgMemory() || Call.onlyReadsMemory() ||
         (Call.getType()->isFloatingPointTy() &&
          none_of(Call.args(), IsPointer));
}

static bool isPrivateToThread(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  return isIdentifiedFunctionLocal(Object) &&
#if LLVM_VERSION_MAJOR >= 21
         !PointerMayBeCaptured(Object, /*ReturnCaptures=*/false);
#else
         !PointerMayBeCaptured(Object, /*ReturnCaptures=*/false,
                               /*StoreCaptures=*/true);
#endif
}

/// Nothing says how far a scope reaches that `F` does not declare. Those of
/// LLVM's loop versioning hold for one entry of their loop only.
static void dropUndeclaredScopes(AAMDNodes &Tags, Function &F) {
  LLVMContext &C = F.getContext();
  auto IsUndeclared = [&](Metadata *Scope) {
    MDNode *List = MDNode::getIfExists(C, Scope);
    Value *Operand = List ? MetadataAsValue::getIfExists(C, List) : nullptr;
    return !Operand || none_of(Operand->users(), [&](User *U) {
      auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(U);
      return Declaration && Declaration->getParent() &&
             Declaration->getFunction() == &F;
    });
  };
  auto Without = [&](MDNode *List, auto IsDropped) {
    SmallVector<Metadata *> Kept;
    if (List)
      copy_if(List->operands(), std::back_inserter(Kept),
              [&](Metadata *Scope) { return !IsDropped(Scope); });
    return Kept.empty() ? nullptr : MDNode::get(C, Kept);
  };
  auto DomainOf = [](Metadata *Scope) {
    return AliasScopeNode(cast<MDNode>(Scope)).getDomain();
  };
  // An access that is in fewer scopes of a domain would seem apart from more.
  SmallPtrSet<const MDNode *, 4> Spoilt;
  if (Tags.Scope)
    for (Metadata *Scope : Tags.Scope->operands())
      if (IsUndeclared(Scope))
        Spoilt.insert(DomainOf(Scope));
  Tags.Scope = Without(Tags.Scope, [&](Metadata *Scope) {
    return Spoilt.contains(DomainOf(Scope));
  });
  Tags.NoAlias = Without(Tags.NoAlias, IsUndeclared);
}

extern "C" {

bool SsaMaySynchronize(FunctionAnalysisManager *FAM, Instruction *I) {
  if (auto *Load = dyn_cast<LoadInst>(I))
    return isStrongerThanMonotonic(Load->getOrdering());
  if (auto *Store = dyn_cast<StoreInst>(I))
    return isStrongerThanMonotonic(Store->getOrdering());
  if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    return isStrongerThanMonotonic(Update->getOrdering());
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    return isStrongerThanMonotonic(Exchange->getMergedOrdering());
  auto *Call = dyn_cast<CallBase>(I);
  if (!Call)
    return isa<FenceInst>(I);
  return !Call->hasFnAttr(Attribute::NoSync) && !Call->doesNotAccessMemory() &&
         !isa<AnyMemIntrinsic>(Call) &&
         !isSequentialLibraryCall(
             *Call, FAM->getResult<TargetLibraryAnalysis>(*I->getFunction()));
}

bool SsaHidesSynchronization(FunctionAnalysisManager *FAM, Instruction *I) {
  auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I);
  auto *Call = dyn_cast<CallBase>(I);
  // Any function may come to seem harmless, by GlobalsAA or once it is linked.
  bool MaySeemHarmless =
      Exchange ? !isStrongerThanMonotonic(Exchange->getSuccessOrdering())
               : Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(Call) &&
                     !Call->onlyReadsMemory() && !Call->doesNotReturn();
  return MaySeemHarmless && SsaMaySynchronize(FAM, I);
}

bool SsaMayFree(FunctionAnalysisManager *FAM, Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  auto &TLI = FAM->getResult<TargetLibraryAnalysis>(*I->getFunction());
  if (Call && isAllocationFn(Call, &TLI))
    return getReallocatedOperand(Call) != nullptr;
  return SsaMaySynchronize(FAM, I) ||
         (Call && !Call->hasFnAttr(Attribute::NoFree) &&
          !Call->onlyReadsMemory());
}

const Value *SsaFreeableObject(Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  return !isa<AllocaInst>(Object) && Object->canBeFreed() ? Object : nullptr;
}

/// A `ModRefInfo` that holds across the trips of loops.
uint8_t SsaModRef(FunctionAnalysisManager *FAM, Instruction *Other,
                  Instruction *Access, bool TrustTags, bool TrustScopes,
                  bool Anywhere) {
  MemoryLocation Location = MemoryLocation::get(Access);
  if (Anywhere)
    Location.Size = LocationSize::beforeOrAfterPointer();
  if (!TrustTags)
    Location.AATags.TBAA = Location.AATags.TBAAStruct = nullptr;
  if (TrustScopes)
    dropUndeclaredScopes(Location.AATags, *Access->getFunction());
  else
    Location.AATags.Scope = Location.AATags.NoAlias = nullptr;
  BatchAAResults AA(FAM->getResult<AAManager>(*Access->getFunction()));
  AA.enableCrossIterationMode();
  // Another thread may do anything to memory that is not constant.
  if (SsaMaySynchronize(FAM, Other) && !isPrivateToThread(Location.Ptr))
    return uint8_t(AA.getModRefInfoMask(Location));
  return uint8_t(AA.getModRefInfo(Other, Location));
}

bool SsaIsDereferenceable(FunctionAnalysisManager *FAM, Value *Pointer,
                          unsigned Bytes, Instruction *At) {
  Function &F = *At->getFunction();
  const DataLayout &DL = F.getDataLayout();
  return isDereferenceableAndAlignedPointer(
      Pointer, Align(1),
      APInt(DL.getIndexTypeSizeInBits(Pointer->getType()), Bytes), DL, At,
      &FAM->getResult<AssumptionAnalysis>(F),
      &FAM->getResult<DominatorTreeAnalysis>(F));
}

/// `Effects` in aliases.rs.
struct Effects {
  /// Non-zero for a load or store of fixed size, neither volatile nor atomic.
  uint32_t PlainBytes;
  bool MayRead;
  bool MayWrite;
  bool MayStop;
  bool IsConstCall;
  bool DeclaresScope;
};

void SsaEffects(Instruction *I, Effects *E) {
  auto *Call = dyn_cast<CallBase>(I);
  *E = {0,
        I->mayReadFromMemory(),
        I->mayWriteToMemory(),
        !I->isTerminator() && !isGuaranteedToTransferExecutionToSuccessor(I),
        isa<CallInst>(I) && Call->doesNotAccessMemory() &&
            !I->mayHaveSideEffects() && !Call->isConvergent() &&
            !Call->isInlineAsm() && !Call->hasOperandBundles() &&
            !Call->cannotDuplicate() && !Call->cannotMerge() &&
            !Call->isStrictFP() && !isa<IntrinsicInst>(I),
        isa<NoAliasScopeDeclInst>(I)};
  if (isa<LoadInst, StoreInst>(I) && !I->isVolatile() && !I->isAtomic()) {
    const DataLayout &DL = I->getDataLayout();
    TypeSize Size = DL.getTypeStoreSize(getLoadStoreType(I));
    Value *Address = getLoadStorePointerOperand(I);
    Type *Pointer = Address->getType();
    if (Size.isFixed() && isUInt<16>(Size.getFixedValue()) &&
        !Address->isSwiftError() && !DL.isNonIntegralPointerType(Pointer) &&
        DL.getPointerTypeSizeInBits(Pointer) ==
            DL.getIndexTypeSizeInBits(Pointer) &&
        DL.getPointerTypeSizeInBits(Pointer) <= 64)
      E->PlainBytes = Size.getFixedValue();
  }
}

} // extern "C"
