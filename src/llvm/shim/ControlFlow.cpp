// Edges, and the entries that phis have for them.

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

bool SsaIsExceptionPad(BasicBlock *BB) { return BB->isEHPad(); }

/// A block after `From` that only branches to `To`. Nothing leads to it yet.
BasicBlock *SsaCreateForwarder(BasicBlock *From, BasicBlock *To,
                               bool IsBackEdge) {
  auto *BB = BasicBlock::Create(From->getContext(), "", From->getParent(),
                                From->getNextNode());
  auto *Branch = BranchInst::Create(To, BB);
  Branch->setDebugLoc(From->getTerminator()->getDebugLoc());
  if (IsBackEdge)
    Branch->copyMetadata(*From->getTerminator(), {LLVMContext::MD_loop});
  return BB;
}

void SsaSetIncomingBlock(PHINode *Phi, unsigned Index, BasicBlock *From) {
  Phi->setIncomingBlock(Index, From);
}

/// How the later entries close the gap depends on the version of LLVM.
void SsaRemoveIncoming(PHINode *Phi, unsigned Index) {
  Phi->removeIncomingValue(Index, /*DeletePHIIfEmpty=*/false);
}

Value *SsaCondition(Instruction *I) {
  if (auto *Branch = dyn_cast<BranchInst>(I))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  if (auto *Switch = dyn_cast<SwitchInst>(I))
    return Switch->getCondition();
  auto *Select = dyn_cast<SelectInst>(I);
  return Select ? Select->getCondition() : nullptr;
}

BasicBlock *SsaSuccessorFor(BasicBlock *BB, Value *Condition) {
  auto *Known = dyn_cast<ConstantInt>(Condition);
  if (!Known)
    return nullptr;
  if (auto *Switch = dyn_cast<SwitchInst>(BB->getTerminator()))
    return Switch->findCaseValue(Known)->getCaseSuccessor();
  return BB->getTerminator()->getSuccessor(Known->isZero());
}

} // extern "C"
