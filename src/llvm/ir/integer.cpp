// What the IR says about integers.

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include "../ffi.h"

using namespace llvm;

namespace {

/// `Wide` in integer.rs.
struct Wide {
  uint64_t Low, High;

  static Wide of(const APInt &Number) {
    APInt Bits = Number.zext(128);
    return {Bits.getRawData()[0], Bits.getRawData()[1]};
  }
};

/// `NoWrapFlags` in integer.rs.
struct NoWrapFlags {
  bool NoSignedWrap, NoUnsignedWrap;
};

} // namespace

extern "C" {

bool SsaWideInteger(Value *V, Wide *Number) {
  auto *C = dyn_cast<ConstantInt>(V);
  if (!C || !C->getType()->isIntegerTy() || C->getBitWidth() > 128)
    return false;
  *Number = Wide::of(C->getValue());
  return true;
}

Value *SsaWideConstant(Type *Ty, Wide Number) {
  APInt Bits(128, {Number.Low, Number.High});
  return ConstantInt::get(Ty, Bits.zextOrTrunc(Ty->getIntegerBitWidth()));
}

void SsaNoWrapFlags(Instruction *I, NoWrapFlags *P) {
  if (isa<OverflowingBinaryOperator, TruncInst>(I))
    *P = {I->hasNoSignedWrap(), I->hasNoUnsignedWrap()};
  else if (isa<ZExtInst>(I))
    *P = {I->hasNonNeg(), false};
}

void SsaSetNoWrap(Instruction *I, bool IsSigned) {
  IsSigned ? I->setHasNoSignedWrap() : I->setHasNoUnsignedWrap();
}

void SsaDropIntegerFlags(Instruction *I) {
  if (I->getType()->isIntegerTy())
    I->dropPoisonGeneratingFlags();
  if (auto *Call = dyn_cast<CallBase>(I))
    for (unsigned Index = 0; Index < Call->arg_size(); ++Index)
      Call->removeParamAttr(Index, Attribute::Range);
}

/// Hands over the first and the last number of each range, which may wrap.
void SsaDeclaredRanges(Value *V, SsaSink<Wide> Sink) {
  std::optional<ConstantRange> Range;
  if (auto *Arg = dyn_cast<Argument>(V))
    Range = Arg->getRange();
  else if (auto *Call = dyn_cast<CallBase>(V))
    Range = Call->getRange();
  auto Emit = [&](const ConstantRange &R) {
    Sink(Wide::of(R.getLower()));
    Sink(Wide::of(R.getUpper() - 1));
  };
  if (Range)
    Emit(*Range);
  if (auto *I = dyn_cast<Instruction>(V))
    if (MDNode *Node = I->getMetadata(LLVMContext::MD_range))
      Emit(getConstantRangeFromMetadata(*Node));
}

/// In the order of the successors after the default.
void SsaSwitchCases(Instruction *I, SsaSink<Value *> Sink) {
  if (auto *Switch = dyn_cast<SwitchInst>(I))
    for (auto Case : Switch->cases())
      Sink(Case.getCaseValue());
}

/// The result of `llvm.*.with.overflow`, given that it does not overflow.
Value *SsaBuildWithoutOverflow(WithOverflowInst *Call) {
  auto *Plain = BinaryOperator::Create(Call->getBinaryOp(), Call->getLHS(),
                                       Call->getRHS(), "", Call->getIterator());
  Plain->setHasNoSignedWrap(Call->isSigned());
  Plain->setHasNoUnsignedWrap(!Call->isSigned());
  Plain->setDebugLoc(Call->getDebugLoc());
  return Plain;
}

} // extern "C"
