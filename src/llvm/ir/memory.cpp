// The layout of memory, and what instructions say about it.

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

#include "../ffi.h"

using namespace llvm;

// These are in memory.rs too.
struct SsaScaled {
  Value *Index;
  int64_t Scale;
};

struct SsaOffsetSum {
  int64_t Constant;
  unsigned Bits;
  bool MayWrap;
};

/// All ones if it is not fixed.
static uint64_t fixedOrOnes(TypeSize Size) {
  return Size.isFixed() ? Size.getFixedValue() : ~0ull;
}

extern "C" {

bool SsaCollectOffset(GetElementPtrInst *GEP, SsaOffsetSum *Sum,
                      SsaSink<SsaScaled> Sink) {
  const DataLayout &DL = GEP->getDataLayout();
  unsigned Bits = DL.getIndexTypeSizeInBits(GEP->getType());
#if LLVM_VERSION_MAJOR >= 20
  SmallMapVector<Value *, APInt, 4> Scales;
#else
  MapVector<Value *, APInt> Scales;
#endif
  APInt Constant(Bits, 0);
  if (GEP->getType()->isVectorTy() || Bits > 64 ||
      !GEP->collectOffset(DL, Bits, Scales, Constant))
    return false;
  *Sum = {Constant.getSExtValue(), Bits, !GEP->hasNoUnsignedSignedWrap()};
  for (auto &[Index, Scale] : Scales)
    Sink({Index, Scale.getSExtValue()});
  return true;
}

uint64_t SsaAccessSize(Instruction *I) {
  LocationSize Size = MemoryLocation::get(I).Size;
  return Size.hasValue() ? fixedOrOnes(Size.getValue()) : ~0ull;
}

bool SsaSynchronizes(Instruction *I) {
  return I->isAtomic() || I->isVolatile();
}

/// Zero if unknown.
uint64_t SsaObjectBytes(Instruction *Access) {
  uint64_t Bytes = 0;
  getObjectSize(getUnderlyingObject(getLoadStorePointerOperand(Access)), Bytes,
                Access->getDataLayout(), nullptr);
  return Bytes;
}

unsigned SsaPointerSize(Module *M) {
  return M->getDataLayout().getPointerSize();
}

unsigned SsaIndexBits(Module *M, PointerType *Ty) {
  return M->getDataLayout().getIndexTypeSizeInBits(Ty);
}

bool SsaIsPlainAddress(Module *M, PointerType *Ty) {
  const DataLayout &DL = M->getDataLayout();
  return !DL.isNonIntegralPointerType(Ty) &&
         DL.getPointerTypeSizeInBits(Ty) == DL.getIndexTypeSizeInBits(Ty);
}

uint64_t SsaStoreSize(Module *M, Type *Ty) {
  return Ty->isSized() ? fixedOrOnes(M->getDataLayout().getTypeStoreSize(Ty))
                       : ~0ull;
}

uint64_t SsaAllocationSize(Module *M, Type *Ty) {
  return M->getDataLayout().getTypeAllocSize(Ty).getKnownMinValue();
}

uint64_t SsaFieldOffset(Module *M, StructType *Ty, unsigned Index) {
  return fixedOrOnes(
      M->getDataLayout().getStructLayout(Ty)->getElementOffset(Index));
}

bool SsaNullIsValid(Function *F) { return F->nullPointerIsDefined(); }

} // extern "C"
