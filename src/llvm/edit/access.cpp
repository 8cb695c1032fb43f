// New loads and stores, and what is said about those that exist.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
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

void SsaRunOnlyIf(Instruction *I, Value *Test) {
  Instruction *End =
      SplitBlockAndInsertIfThen(Test, I->getIterator(), /*Unreachable=*/false);
  I->moveBefore(*End->getParent(), End->getIterator());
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
