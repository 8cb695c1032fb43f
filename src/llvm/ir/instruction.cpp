// Instructions. The C API has the first few too, but passes call them so often
// that the jump into libLLVM and its checks are a tenth of their time.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

extern "C" {

Value *SsaOperand(Instruction *I, size_t Index) {
  return Index < I->getNumOperands() ? I->getOperand(Index) : nullptr;
}

size_t SsaOperandCount(Instruction *I) { return I->getNumOperands(); }

bool SsaComesBefore(Instruction *First, Instruction *Second) {
  return First->comesBefore(Second);
}

bool SsaIsDroppable(Instruction *I) { return I->isDroppable(); }

bool SsaHasAllZeroIndices(GetElementPtrInst *GEP) {
  return GEP->hasAllZeroIndices();
}

bool SsaIsFakeUse([[maybe_unused]] Instruction *I) {
#if LLVM_VERSION_MAJOR >= 20
  auto *Call = dyn_cast<IntrinsicInst>(I);
  return Call && Call->getIntrinsicID() == Intrinsic::fake_use;
#else
  return false;
#endif
}

bool SsaHasNoUndefMetadata(Instruction *I) {
  return I->hasMetadata(LLVMContext::MD_noundef);
}

bool SsaHasNonNullMetadata(Instruction *I) {
  return I->hasMetadata(LLVMContext::MD_nonnull);
}

void SsaSetNoSignedZeros(Instruction *I) {
  if (isa<FPMathOperator>(I))
    I->setHasNoSignedZeros(true);
}

void SsaInsertUndefinedBehaviour(Instruction *Before) {
  IRBuilder<> B(Before);
  B.CreateAlignedStore(B.getTrue(), PoisonValue::get(B.getPtrTy()), Align(1));
}

/// Erasing looks each up in the context's table of metadata, which is as large
/// as the module. A tight loop ahead lets those cache misses overlap.
void SsaEraseBackwards(Instruction *const *All, size_t Count) {
  for (ArrayRef Rest(All, Count); !Rest.empty();) {
    auto Batch = Rest.take_back(32);
    Rest = Rest.drop_back(Batch.size());
    for (Instruction *I : Batch)
      if (I->hasMetadataOtherThanDebugLoc())
        (void)I->getMetadata(LLVMContext::MD_DIAssignID);
    for (Instruction *I : reverse(Batch))
      I->eraseFromParent();
  }
}

Value *SsaCondition(Instruction *I) {
  if (auto *Branch = dyn_cast<BranchInst>(I))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  if (auto *Switch = dyn_cast<SwitchInst>(I))
    return Switch->getCondition();
  auto *Select = dyn_cast<SelectInst>(I);
  return Select ? Select->getCondition() : nullptr;
}

} // extern "C"
