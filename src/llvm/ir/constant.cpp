// Constants and globals.

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

#include "../ffi.h"

using namespace llvm;

/// `GlobalTraits` in constant.rs.
struct SsaGlobalTraits {
  bool IsLocal, HasSection, HasLeadingData, IsInitializedOutside, IsExact;
};

extern "C" {

bool SsaIsBlank(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  return C && (C->isNullValue() || isa<UndefValue>(C));
}

Value *SsaStripOffsets(Module *M, Value *Pointer, int64_t *Offset) {
  const DataLayout &DL = M->getDataLayout();
  APInt Sum(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      DL, Sum, /*AllowNonInbounds=*/true);
  *Offset = Sum.sextOrTrunc(64).getSExtValue();
  return Base;
}

void SsaGlobalObjects(Module *M, SsaSink<GlobalObject *> Sink) {
  for (GlobalVariable &G : M->globals())
    Sink(&G);
  for (Function &F : *M)
    Sink(&F);
}

SsaGlobalTraits SsaTraitsOfGlobal(GlobalObject *G) {
  auto *Variable = dyn_cast<GlobalVariable>(G);
  auto *F = dyn_cast<Function>(G);
  return {G->hasLocalLinkage(), G->hasSection(),
          F && (F->hasPrefixData() || F->hasPrologueData()),
          Variable && Variable->isExternallyInitialized(),
          G->hasExactDefinition() && !G->isInterposable()};
}

/// Empty without debug info.
SsaText SsaNameInSource(GlobalObject *G) {
  SmallVector<DIGlobalVariableExpression *, 1> Entries;
  if (auto *Variable = dyn_cast<GlobalVariable>(G))
    Variable->getDebugInfo(Entries);
  return SsaText::of(Entries.empty() ? ""
                                     : Entries[0]->getVariable()->getName());
}

} // extern "C"
