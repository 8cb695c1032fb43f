// Calls on instructions, blocks and values that LLVM's C API lacks.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

extern "C" {

unsigned SsaBlockNumber(BasicBlock *BB) { return BB->getNumber(); }

unsigned SsaBlockNumberBound(Function *F) { return F->getMaxBlockNumber(); }

Instruction *SsaFirstInsertionPoint(BasicBlock *BB) {
  auto It = BB->getFirstInsertionPt();
  return It == BB->end() ? nullptr : &*It;
}

bool SsaComesBefore(Instruction *First, Instruction *Second) {
  return First->comesBefore(Second);
}

bool SsaHasUseCount(Value *V, unsigned Count) { return V->hasNUses(Count); }

unsigned SsaOperandNumber(Use *U) { return U->getOperandNo(); }

bool SsaIsDroppable(Instruction *I) { return I->isDroppable(); }

void SsaDropDroppableUse(Use *U) { Value::dropDroppableUse(*U); }

bool SsaHasAllZeroIndices(GetElementPtrInst *GEP) {
  return GEP->hasAllZeroIndices();
}

/// The values of `Marker` in instruction.rs.
unsigned SsaMarker(Instruction *I) {
  auto *Call = dyn_cast<IntrinsicInst>(I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::lifetime_start:
    return 1;
  case Intrinsic::lifetime_end:
    return 2;
  case Intrinsic::fake_use:
    return 3;
  default:
    return 0;
  }
}

bool SsaHasNoUndefMetadata(Instruction *I) {
  return I->hasMetadata(LLVMContext::MD_noundef);
}

bool SsaHasNonNullMetadata(Instruction *I) {
  return I->hasMetadata(LLVMContext::MD_nonnull);
}

bool SsaIgnoresSignedZeros(Function *F) {
  return F->getFnAttribute("no-signed-zeros-fp-math").getValueAsBool();
}

void SsaSetNoSignedZeros(Instruction *I) {
  if (isa<FPMathOperator>(I))
    I->setHasNoSignedZeros(true);
}

PHINode *SsaPrependPhi(BasicBlock *BB, Type *Ty, unsigned Inputs) {
  return PHINode::Create(Ty, Inputs, "", BB->begin());
}

void SsaAddIncoming(PHINode *Phi, Value *V, BasicBlock *From) {
  Phi->addIncoming(V, From);
}

void SsaInsertUndefinedBehaviour(Instruction *Before) {
  IRBuilder<> B(Before);
  B.CreateAlignedStore(B.getTrue(), PoisonValue::get(B.getPtrTy()), Align(1));
}

CallInst *SsaInsertAssumeNonNull(Value *Pointer, Instruction *Before) {
  IRBuilder<> B(Before);
  return B.CreateAssumption(B.CreateIsNotNull(Pointer));
}

bool SsaIsKnownNonZero(Value *V, Instruction *At) {
  return isKnownNonZero(V, SimplifyQuery(At->getDataLayout(), At));
}

bool SsaIsNeverPoison(Value *V) { return isGuaranteedNotToBePoison(V); }

/// The least size, for a scalable type.
uint64_t SsaAllocationBits(Function *F, Type *Ty) {
  return F->getDataLayout().getTypeAllocSizeInBits(Ty).getKnownMinValue();
}

} // extern "C"
