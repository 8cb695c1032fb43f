// New blocks, and new terminators for old ones.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

#include "../ffi.h"

using namespace llvm;

/// The new terminator takes the old one's place, location and loop metadata.
static void replaceTerminator(BasicBlock *BB, Instruction *New) {
  Instruction *Old = BB->getTerminator();
  New->insertBefore(Old->getIterator());
  New->copyMetadata(*Old, {LLVMContext::MD_dbg, LLVMContext::MD_loop});
  Old->eraseFromParent();
}

extern "C" {

/// At the end of the function if `Before` is null.
BasicBlock *SsaCreateBlock(Instruction *Model, BasicBlock *Before,
                           SsaText Name) {
  LLVMContext &C = Model->getContext();
  auto *BB = BasicBlock::Create(C, Name.ref(), Model->getFunction(), Before);
  (new UnreachableInst(C, BB))->setDebugLoc(Model->getDebugLoc());
  return BB;
}

void SsaSetJump(BasicBlock *BB, BasicBlock *To) {
  replaceTerminator(BB, BranchInst::Create(To));
}

void SsaSetBranch(BasicBlock *BB, Value *If, BasicBlock *Then,
                  BasicBlock *Else) {
  replaceTerminator(BB, BranchInst::Create(Then, Else, If));
}

void SsaSetSwitch(BasicBlock *BB, Value *On, BasicBlock *Default) {
  replaceTerminator(BB, SwitchInst::Create(On, Default, 0));
}

void SsaSetReturn(BasicBlock *BB, Value *Result) {
  replaceTerminator(BB, ReturnInst::Create(BB->getContext(), Result));
}

void SsaSetResume(BasicBlock *BB, Value *Exception) {
  replaceTerminator(BB, ResumeInst::Create(Exception));
}

void SsaSetUnreachable(BasicBlock *BB) {
  replaceTerminator(BB, new UnreachableInst(BB->getContext()));
}

BasicBlock *SsaSplitBefore(Instruction *I) {
  return I->getParent()->splitBasicBlock(I);
}

bool SsaDissolve(BasicBlock *BB) {
  auto *Jump = dyn_cast<BranchInst>(&*BB->getFirstNonPHIIt());
  return Jump && Jump->isUnconditional() &&
         TryToSimplifyUncondBranchFromEmptyBlock(BB);
}

void SsaInvertCompare(CmpInst *Compare) {
  Compare->setPredicate(Compare->getInversePredicate());
}

void SsaSwapSuccessors(BranchInst *Branch) { Branch->swapSuccessors(); }

bool SsaMergeIntoPredecessor(BasicBlock *BB) {
  return MergeBlockIntoPredecessor(BB);
}

bool SsaMoveLoopMetadata(BasicBlock *From, BasicBlock *To) {
  MDNode *ID = From->getTerminator()->getMetadata(LLVMContext::MD_loop);
  if (ID) {
    From->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    To->getTerminator()->setMetadata(LLVMContext::MD_loop, ID);
  }
  return ID;
}

void SsaBranchWeights(BasicBlock *BB, SsaSink<uint32_t> Sink) {
  SmallVector<uint32_t> Weights;
  if (extractBranchWeights(*BB->getTerminator(), Weights))
    for_each(Weights, Sink);
}

void SsaSetBranchWeights(BasicBlock *BB, uint32_t Then, uint32_t Else) {
  setBranchWeights(*BB->getTerminator(), {Then, Else}, /*IsExpected=*/false);
}

void SsaFoldBranch(BasicBlock *BB) { ConstantFoldTerminator(BB); }

void SsaEraseUnreachableBlocks(Function *F) { EliminateUnreachableBlocks(*F); }

} // extern "C"
