// New stack slots, their accesses, and what may live in one.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include "../ffi.h"
#include "../versions.h"

using namespace llvm;

extern "C" {

bool SsaFitsInMemory(Type *Ty) {
#if LLVM_VERSION_MAJOR >= 20
  if (Ty->containsNonLocalTargetExtType())
    return false;
#endif
  return Ty->isSized() && !Ty->isX86_AMXTy() && !ssa::isTokenLike(Ty);
}

bool SsaMustBeNamedDirectly(Value *V) {
  if (auto *Arg = dyn_cast<Argument>(V))
    return Arg->hasSwiftErrorAttr();
  if (isa<CallBrInst>(V))
    return any_of(V->users(), [](User *U) {
      auto *Call = dyn_cast<IntrinsicInst>(U);
      return Call && Call->getIntrinsicID() == Intrinsic::callbr_landingpad;
    });
  auto *Alloca = dyn_cast<AllocaInst>(V);
  return Alloca && (Alloca->isSwiftError() || Alloca->isUsedWithInAlloca() ||
                    any_of(Alloca->users(), [](User *U) {
                      return isa<IntrinsicInst, FuncletPadInst>(U) &&
                             !isa<MemIntrinsic>(U);
                    }));
}

void SsaValuesThatNoPhiCanCarry(BasicBlock *BB, SsaSink<Instruction *> Sink) {
  for (Instruction &I : *BB)
    if (ssa::isTokenLike(I.getType()) ||
        (!BB->isEntryBlock() && SsaMustBeNamedDirectly(&I)))
      Sink(&I);
}

bool SsaCallsReturnsTwice(Function *F) {
  return any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && (Call->hasFnAttr(Attribute::ReturnsTwice) ||
                    Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp);
  });
}

AllocaInst *SsaPrependAlloca(Function *F, Type *Ty) {
  const DataLayout &DL = F->getDataLayout();
  return new AllocaInst(Ty, DL.getAllocaAddrSpace(), nullptr,
                        DL.getPrefTypeAlign(Ty), "",
                        F->front().getFirstNonPHIIt());
}

LoadInst *SsaInsertLoad(AllocaInst *Slot, Instruction *Before,
                        bool AheadOfRecords) {
  auto At = Before->getIterator();
  At.setHeadBit(AheadOfRecords);
  auto *Load = new LoadInst(Slot->getAllocatedType(), Slot, "", false,
                            Slot->getAlign(), At);
  Load->setDebugLoc(Before->getDebugLoc());
  return Load;
}

void SsaInsertStore(AllocaInst *Slot, Value *V, Instruction *Before) {
  auto *Store =
      new StoreInst(V, Slot, false, Slot->getAlign(), Before->getIterator());
  Store->setDebugLoc(Before->getDebugLoc());
}

} // extern "C"
