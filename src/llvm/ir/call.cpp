// Calls, and the functions that they name.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#include "../ffi.h"

using namespace llvm;

extern "C" {

/// Without the suffix for its types. Empty for anything but an intrinsic call.
SsaText SsaIntrinsicName(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  Intrinsic::ID ID = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  return SsaText::of(ID ? Intrinsic::getBaseName(ID) : "");
}

Function *SsaDefinedCallee(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  Function *F = Call ? Call->getCalledFunction() : nullptr;
  return F && !F->isDeclaration() ? F : nullptr;
}

bool SsaIsMustTailCall(Instruction *I) {
  auto *Call = dyn_cast<CallInst>(I);
  return Call &&
         (Call->isMustTailCall() ||
          Call->getIntrinsicID() == Intrinsic::experimental_deoptimize ||
          Call->getIntrinsicID() == Intrinsic::amdgcn_cs_chain);
}

bool SsaIsConvergent(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  return Call && Call->isConvergent();
}

bool SsaIsNoDuplicate(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  return Call && Call->cannotDuplicate();
}

bool SsaHasConvergentCallOrToken(BasicBlock *BB) {
  return any_of(*BB, [](Instruction &I) {
    auto IsToken = [](Value *V) { return V->getType()->isTokenTy(); };
    return isa<CallBase>(I) && (SsaIsConvergent(&I) || IsToken(&I) ||
                                any_of(I.operands(), IsToken));
  });
}

bool SsaIsNaked(Function *F) { return F->hasFnAttribute(Attribute::Naked); }

bool SsaHasOnlyDirectCalls(Function *F) {
  return F->hasLocalLinkage() && !SsaIsNaked(F) && !F->isPresplitCoroutine() &&
         !F->hasAddressTaken();
}

bool SsaHasOptNone(Function *F) { return F->hasOptNone(); }

size_t SsaDataOperandCount(CallBase *Call) {
  return Call->data_operands_size();
}

bool SsaPassesByValue(CallBase *Call, unsigned Index) {
  return Call->isPassPointeeByValueArgument(Index);
}

bool SsaIsByVal(CallBase *Call, unsigned Index) {
  return Call->isByValArgument(Index);
}

} // extern "C"
