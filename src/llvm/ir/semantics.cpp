// What an interpreter has to know of types, constants and instructions.

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

#include "../ffi.h"

using namespace llvm;

/// `Effect` in semantics.rs.
enum class SsaVisibleEffect : uint8_t { None, Reads, Writes };

extern "C" {

bool SsaHighByteIsFirst(Module *M) { return M->getDataLayout().isBigEndian(); }

uint64_t SsaLeastBits(Module *M, Type *Ty) {
  return Ty->isSized()
             ? M->getDataLayout().getTypeSizeInBits(Ty).getKnownMinValue()
             : 0;
}

void SsaLiteralBits(Value *V, SsaSink<bool> Sink) {
  auto Put = [&](const APInt &Bits) {
    for (unsigned I = 0; I < Bits.getBitWidth(); ++I)
      Sink(Bits[I]);
  };
  if (auto *Integer = dyn_cast<ConstantInt>(V))
    Put(Integer->getValue());
  else if (auto *Float = dyn_cast<ConstantFP>(V))
    Put(Float->getValueAPF().bitcastToAPInt());
}

unsigned SsaOffsetOfExpression(Module *M, Value *V, int64_t *Offset) {
  auto *GEP = dyn_cast<GEPOperator>(V);
  if (!GEP || GEP->getType()->isVectorTy())
    return 0;
  const DataLayout &DL = M->getDataLayout();
  APInt Sum(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
  if (Sum.getBitWidth() > 64 || !GEP->accumulateConstantOffset(DL, Sum))
    return 0;
  *Offset = Sum.getSExtValue();
  return Sum.getBitWidth();
}

void SsaMaskOfShuffle(Value *V, SsaSink<int> Sink) {
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  for (int Lane : Shuffle ? Shuffle->getShuffleMask()
                          : cast<ConstantExpr>(V)->getShuffleMask())
    Sink(Lane);
}

SsaVisibleEffect SsaVisibleEffectOf(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  if (!I->mayReadOrWriteMemory() ||
      (Call && Call->onlyAccessesInaccessibleMemory()))
    return SsaVisibleEffect::None;
  return I->mayWriteToMemory() ? SsaVisibleEffect::Writes
                               : SsaVisibleEffect::Reads;
}

bool SsaMayWriteThrough(Instruction *I, unsigned Index) {
  auto *Call = dyn_cast<CallBase>(I);
  if (!Call)
    return I->mayWriteToMemory();
  return Index < Call->arg_size() && Call->mayWriteToMemory() &&
         !Call->onlyReadsMemory(Index) && !Call->isByValArgument(Index);
}

bool SsaMustBePerformed(Instruction *I) { return I->isVolatile(); }

} // extern "C"
