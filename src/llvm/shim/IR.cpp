// Calls on instructions, blocks and values.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include "Versions.h"

using namespace llvm;

extern "C" {

// The C API has these too, but passes call them so often that the jump into
// libLLVM and its checks are a tenth of their time.

Value *SsaOperand(Instruction *I, size_t Index) {
  return Index < I->getNumOperands() ? I->getOperand(Index) : nullptr;
}

size_t SsaOperandCount(Instruction *I) { return I->getNumOperands(); }

PHINode *SsaAsPhi(Value *V) { return dyn_cast<PHINode>(V); }

bool SsaIsUndefOrPoison(Value *V) { return isa<UndefValue>(V); }

bool SsaHasDebugRecords(Instruction *I) {
  return I->DebugMarker && I->hasDbgRecords();
}

DILocation *SsaLocation(Instruction *I) { return I->getDebugLoc().get(); }

void SsaAddIncoming(PHINode *Phi, Value *V, BasicBlock *From) {
  Phi->addIncoming(V, From);
}

// These it lacks.

void SsaPrefetchTerminator(BasicBlock *BB) {
  // Its operands lie just before it.
  auto Terminator = reinterpret_cast<uintptr_t>(&BB->back());
  __builtin_prefetch(reinterpret_cast<void *>(Terminator));
  __builtin_prefetch(reinterpret_cast<void *>(Terminator - 2 * sizeof(Use)));
}

#if LLVM_VERSION_MAJOR >= 20
unsigned SsaBlockNumber(BasicBlock *BB) { return BB->getNumber(); }

size_t SsaSuccessorNumbers(BasicBlock *BB, unsigned *Numbers, size_t Room) {
  Instruction *Terminator = &BB->back();
  auto Write = [&](auto *T) {
    size_t Count = T->getNumSuccessors();
    for (size_t I = 0; I < std::min(Count, Room); ++I)
      Numbers[I] = T->getSuccessor(I)->getNumber();
    return Count;
  };
  auto *Branch = dyn_cast<BranchInst>(Terminator);
  return Branch ? Write(Branch) : Write(Terminator);
}

unsigned SsaBlockNumberBound(Function *F) { return F->getMaxBlockNumber(); }
#endif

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

bool SsaOptimizesForSize(Function *F) { return F->hasOptSize(); }

bool SsaIsUnsplitCoroutine(Function *F) { return F->isPresplitCoroutine(); }

bool SsaAllowsReassociation(Instruction *I) {
  return isa<FPMathOperator>(I) && I->hasAllowReassoc();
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

Constant *SsaZero(Type *Ty) {
  auto *Target = dyn_cast<TargetExtType>(Ty);
  bool HasZero = Target ? Target->hasProperty(TargetExtType::HasZeroInit)
                        : Ty->isSized() && !Ty->isX86_AMXTy();
  return HasZero ? Constant::getNullValue(Ty) : nullptr;
}

bool SsaIsNeverPoison(Value *V) { return isGuaranteedNotToBePoison(V); }

/// The least size, for a scalable type.
uint64_t SsaAllocationBits(Function *F, Type *Ty) {
  return F->getDataLayout().getTypeAllocSizeInBits(Ty).getKnownMinValue();
}

} // extern "C"
