// Tests that trap, and what they need to compare values and to watch `errno`.

#include "../ffi.h"
#include "syscall.h"

using namespace llvm;

static Value *buildSameValue(IRBuilder<> &B, Value *L, Value *R) {
  Type *Ty = L->getType();
  if (Ty->isAggregateType()) {
    Value *All = B.getTrue();
    unsigned Count = Ty->isStructTy() ? Ty->getStructNumElements()
                                      : Ty->getArrayNumElements();
    for (unsigned I = 0; I < Count; ++I) {
      Value *Left = B.CreateExtractValue(L, I);
      Value *Right = B.CreateExtractValue(R, I);
      All = B.CreateAnd(buildSameValue(B, Left, Right), All);
    }
    return All;
  }
  Value *Same = B.getTrue();
  if (Ty->isFPOrFPVectorTy()) {
    Type *Bits = Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits()));
    Value *Left = B.CreateBitCast(L, Bits), *Right = B.CreateBitCast(R, Bits);
    // The payload of a NaN is not determined.
    B.setIsFPConstrained(
        B.GetInsertBlock()->getParent()->hasFnAttribute(Attribute::StrictFP));
    Value *LeftIsNaN = B.createIsFPClass(L, fcNan);
    Value *BothAreNaN = B.CreateAnd(LeftIsNaN, B.createIsFPClass(R, fcNan));
    Same = B.CreateOr(B.CreateICmpEQ(Left, Right), BothAreNaN);
  } else if (Ty->isIntOrIntVectorTy() || Ty->isPtrOrPtrVectorTy()) {
    Same = B.CreateICmpEQ(L, R);
  }
  return Same->getType()->isVectorTy() ? B.CreateAndReduce(Same) : Same;
}

extern "C" {

void SsaBuildTrapUnless(Instruction *Before, Value *Test, SsaText Message) {
  BasicBlock *Head = Before->getParent();
  BasicBlock *Tail = Head->splitBasicBlock(Before, "checked");
  auto *Trap =
      BasicBlock::Create(Head->getContext(), "trap", Head->getParent());
  IRBuilder<> B(Head->getTerminator());
  B.CreateCondBr(Test, Tail, Trap);
  Head->back().eraseFromParent();
  B.SetInsertPoint(Trap);
  if (Message.Size && ssa::hasSyscalls(*Head->getModule()))
    ssa::buildErrorMessage(B, Message.ref());
  B.CreateIntrinsic(B.getVoidTy(), Intrinsic::trap, {});
  B.CreateUnreachable();
}

Value *SsaBuildSameValue(Instruction *Before, Value *L, Value *R) {
  IRBuilder<> B(Before);
  Value *Left = B.CreateFreeze(L);
  return buildSameValue(B, Left, B.CreateFreeze(R));
}

/// Null unless the target's C library is known to have this function.
Value *SsaBuildErrnoAddress(Instruction *Before) {
  Module &M = *Before->getModule();
  Triple T(M.getTargetTriple());
  IRBuilder<> B(Before);
  if (!T.isOSLinux() || T.isAndroid())
    return nullptr;
  CallInst *Call =
      B.CreateCall(M.getOrInsertFunction("__errno_location", B.getPtrTy()));
  Call->setDoesNotThrow();
  return Call;
}

} // extern "C"
