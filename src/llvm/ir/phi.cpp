// Phis.

#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

void SsaAddIncoming(PHINode *Phi, Value *V, BasicBlock *From) {
  Phi->addIncoming(V, From);
}

PHINode *SsaPrependPhi(BasicBlock *BB, Type *Ty, unsigned Inputs) {
  return PHINode::Create(Ty, Inputs, "", BB->begin());
}

void SsaSetIncomingBlock(PHINode *Phi, unsigned Index, BasicBlock *From) {
  Phi->setIncomingBlock(Index, From);
}

/// How the later entries close the gap depends on the version of LLVM.
void SsaRemoveIncoming(PHINode *Phi, unsigned Index) {
  Phi->removeIncomingValue(Index, /*DeletePHIIfEmpty=*/false);
}

} // extern "C"
