// The numbers that LLVM gives to blocks, from version 20 on.

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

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

} // extern "C"
