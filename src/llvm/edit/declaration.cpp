// Functions that a pass declares, and calls of them.

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include "../ffi.h"

using namespace llvm;

extern "C" {

/// Null if the name belongs to anything else. A null `Result` is `void`.
Function *SsaDeclare(Function *Caller, SsaText Name, Type *Result,
                     Type *const *Parameters, size_t Count) {
  Module &M = *Caller->getParent();
  auto *Ty =
      FunctionType::get(Result ? Result : Type::getVoidTy(M.getContext()),
                        {Parameters, Count}, /*isVarArg=*/false);
  if (GlobalValue *Old = M.getNamedValue(Name.ref()))
    return Old->getValueType() == Ty ? dyn_cast<Function>(Old) : nullptr;
  auto *F = Function::Create(Ty, GlobalValue::ExternalLinkage, Name.ref(), M);
  F->setDoesNotThrow();
  return F;
}

void SsaSetConvergent(Function *F) { F->setConvergent(); }

Value *SsaBuildCall(Instruction *Before, Function *Callee,
                    Value *const *Arguments, size_t Count, SsaText Name) {
  CallInst *Call =
      IRBuilder<>(Before).CreateCall(Callee, {Arguments, Count}, Name.ref());
  Call->setCallingConv(Callee->getCallingConv());
  // A call that could be inlined must have a location.
  if (DISubprogram *Scope = Before->getFunction()->getSubprogram();
      Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(Call->getContext(), 0, 0, Scope));
  return Call;
}

/// Without a `Callee`, the calls are of the system.
void SsaAdmitCalls(Function *Caller, Function *Callee) {
  AttributeMask Broken;
  for (auto Kind : {Attribute::Memory, Attribute::Speculatable,
                    Attribute::NoSync, Attribute::NoFree})
    Broken.addAttribute(Kind);
  SmallVector<Function *> Pending = {Caller};
  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    AttributeList Old = F->getAttributes();
    F->removeFnAttrs(Broken);
    if (Callee && Callee->isConvergent() && !F->isConvergent()) {
      F->setConvergent();
      F->addFnAttr("ssa-made-convergent");
    }
    if (F->getAttributes() == Old && F != Caller)
      continue;
    Caller = nullptr;
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledOperand() == F) {
        Call->removeFnAttrs(Broken);
        Pending.push_back(Call->getFunction());
      }
  }
}

/// Lists one more region in the module's `!ssa.regions`, and returns its index.
unsigned SsaRegisterRegion(Function *F) {
  LLVMContext &C = F->getContext();
  NamedMDNode *List = F->getParent()->getOrInsertNamedMetadata("ssa.regions");
  List->addOperand(MDNode::get(C, MDString::get(C, F->getName())));
  return List->getNumOperands() - 1;
}

void SsaSetNumber(Instruction *I, SsaText Kind, unsigned Number) {
  LLVMContext &C = I->getContext();
  Constant *Value = ConstantInt::get(Type::getInt32Ty(C), Number);
  I->setMetadata(Kind.ref(), MDNode::get(C, ConstantAsMetadata::get(Value)));
}

} // extern "C"
