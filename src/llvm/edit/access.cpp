// New loads and stores, and what is said about those that exist.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

extern "C" {

Instruction *SsaBuildLoad(Instruction *Before, Type *Ty, Value *Address,
                          unsigned Alignment) {
  return new LoadInst(Ty, Address, "", /*isVolatile=*/false, Align(Alignment),
                      Before->getIterator());
}

Instruction *SsaBuildStore(Instruction *Before, Value *V, Value *Address,
                           unsigned Alignment) {
  return new StoreInst(V, Address, /*isVolatile=*/false, Align(Alignment),
                       Before->getIterator());
}

Instruction *SsaBuildIfThen(Instruction *Before, Value *Test) {
  return SplitBlockAndInsertIfThen(Test, Before->getIterator(),
                                   /*Unreachable=*/false);
}

bool SsaHasCompilerBarrier(Module *M) {
  Triple T(M->getTargetTriple());
  return !T.isSPIR() && !T.isSPIRV() && !T.isDXIL();
}

void SsaBuildCompilerBarrier(Instruction *Before) {
  IRBuilder<> B(Before);
  B.setIsFPConstrained(
      Before->getFunction()->hasFnAttribute(Attribute::StrictFP));
  auto *Ty = FunctionType::get(B.getVoidTy(), false);
  CallInst *Call = B.CreateCall(
      InlineAsm::get(Ty, "", "~{memory}", /*hasSideEffects=*/true));
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
}

Value *SsaBuildOpaqueCopy(Instruction *Before, Value *V) {
  Module *M = Before->getModule();
  Triple T(M->getTargetTriple());
  Type *Ty = V->getType();
  bool HasRegister =
      (T.isX86() || T.isAArch64() || T.isARM() || T.isRISCV()) &&
      (Ty->isIntegerTy(32) || (Ty->isIntegerTy(64) && T.isArch64Bit()));
  if (!HasRegister)
    return V;
  IRBuilder<> B(Before);
  B.setIsFPConstrained(
      Before->getFunction()->hasFnAttribute(Attribute::StrictFP));
  CallInst *Call =
      B.CreateCall(InlineAsm::get(FunctionType::get(Ty, Ty, false), "", "=r,0",
                                  /*hasSideEffects=*/true),
                   V);
  // IR passes go by the attributes: they may drop the call, but not speculate
  // it. The code generator goes by `sideeffect`, and leaves it in its place.
  Call->setDoesNotThrow();
  Call->setDoesNotAccessMemory();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

bool SsaIsCompilerBarrier(Instruction *I) {
  auto *Call = dyn_cast<CallInst>(I);
  auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Asm && Asm->getAsmString().empty() &&
         Call->getMemoryEffects() == MemoryEffects::unknown();
}

/// Other back ends emit an instruction or a call for such a fence, or crash.
bool SsaHasFreeFence(Module *M) {
  Triple T(M->getTargetTriple());
  return T.getArch() == Triple::UnknownArch || T.isX86() || T.isAArch64() ||
         T.isRISCV() || T.isSystemZ() || T.isLoongArch() || T.isAMDGCN();
}

void SsaBuildFreeFence(Instruction *Before) {
  IRBuilder<>(Before).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                  SyncScope::SingleThread);
}

void SsaDeclareApart(Instruction *Before, Instruction *Access,
                     Instruction *const *Others, size_t Count) {
  MDBuilder MD(Before->getContext());
  MDNode *Scope = MD.createAnonymousAliasScope(
      MD.createAnonymousAliasScopeDomain("ssa-guard"));
  MDNode *List = MDNode::get(Before->getContext(), Scope);
  IRBuilder<>(Before).CreateNoAliasScopeDeclaration(List);
  auto Append = [&](Instruction *I, unsigned Kind) {
    I->setMetadata(Kind, MDNode::concatenate(I->getMetadata(Kind), List));
  };
  Append(Access, LLVMContext::MD_alias_scope);
  for (Instruction *Other : ArrayRef(Others, Count))
    Append(Other, LLVMContext::MD_noalias);
}

} // extern "C"
