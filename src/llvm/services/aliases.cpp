// What instructions may do to memory.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

extern "C" {

/// A `ModRefInfo` that holds across the trips of loops.
uint8_t SsaModRef(FunctionAnalysisManager *FAM, Instruction *Other,
                  Instruction *Access, bool TrustTags, bool TrustScopes,
                  bool Anywhere) {
  MemoryLocation Location = MemoryLocation::get(Access);
  if (Anywhere)
    Location.Size = LocationSize::beforeOrAfterPointer();
  if (!TrustTags)
    Location.AATags.TBAA = Location.AATags.TBAAStruct = nullptr;
  if (!TrustScopes)
    Location.AATags.Scope = Location.AATags.NoAlias = nullptr;
  BatchAAResults AA(FAM->getResult<AAManager>(*Access->getFunction()));
  AA.enableCrossIterationMode();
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
            !Call->cannotDuplicate() && !isa<IntrinsicInst>(I),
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
