// Basic blocks.

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

void SsaPrefetchTerminator(BasicBlock *BB) {
  // Its operands lie just before it.
  auto Terminator = reinterpret_cast<uintptr_t>(&BB->back());
  __builtin_prefetch(reinterpret_cast<void *>(Terminator));
  __builtin_prefetch(reinterpret_cast<void *>(Terminator - 2 * sizeof(Use)));
}

Instruction *SsaFirstInsertionPoint(BasicBlock *BB) {
  auto It = BB->getFirstInsertionPt();
  return It == BB->end() ? nullptr : &*It;
}

size_t SsaNumberInstructions(BasicBlock *BB) {
  if (BB->isInstrOrderValid())
    return 0;
  BB->renumberInstructions();
  return BB->size();
}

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

BasicBlock *SsaSuccessorFor(BasicBlock *BB, Value *Condition) {
  auto *Known = dyn_cast<ConstantInt>(Condition);
  if (!Known)
    return nullptr;
  if (auto *Switch = dyn_cast<SwitchInst>(BB->getTerminator()))
    return Switch->findCaseValue(Known)->getCaseSuccessor();
  return BB->getTerminator()->getSuccessor(Known->isZero());
}

} // extern "C"
