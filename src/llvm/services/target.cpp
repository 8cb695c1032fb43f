// The target's costs and registers.

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

#include "../versions.h"

using namespace llvm;
using TTI = TargetTransformInfo;

static constexpr auto Throughput = TTI::TCK_RecipThroughput;

static uint32_t toNumber(InstructionCost Cost) {
  constexpr int64_t Most = 1000;
  return ssa::toNumber(Cost, Most, /*IfInvalid=*/Most);
}

static bool staysScalar(Intrinsic::ID ID, unsigned Index,
                        [[maybe_unused]] const TTI &Target) {
#if LLVM_VERSION_MAJOR >= 20
  return isVectorIntrinsicWithScalarOpAtArg(ID, Index, &Target);
#else
  return isVectorIntrinsicWithScalarOpAtArg(ID, Index);
#endif
}

static InstructionCost widenedCost(const TTI &Target, Instruction *I,
                                   unsigned Lanes) {
  auto Widen = [&](Value *V) {
    return VectorType::isValidElementType(V->getType())
               ? FixedVectorType::get(V->getType(), Lanes)
               : V->getType();
  };
  auto Info = [&](unsigned Index) {
    return TTI::getOperandInfo(
        I->getOperand(std::min(Index, I->getNumOperands() - 1)));
  };
  unsigned Opcode = I->getOpcode();
  if (isa<BinaryOperator, UnaryOperator>(I))
    return Target.getArithmeticInstrCost(Opcode, Widen(I), Throughput, Info(0),
                                         Info(1));
  if (isa<CastInst>(I))
    return Target.getCastInstrCost(Opcode, Widen(I), Widen(I->getOperand(0)),
                                   TTI::CastContextHint::None, Throughput);
  auto *Call = dyn_cast<IntrinsicInst>(I);
  if (Call && isTriviallyVectorizable(Call->getIntrinsicID()) &&
      !I->getType()->isStructTy()) {
    Intrinsic::ID ID = Call->getIntrinsicID();
    SmallVector<Type *> Types;
    for (auto [Index, Argument] : enumerate(Call->args()))
      Types.push_back(staysScalar(ID, Index, Target) ? Argument->getType()
                                                     : Widen(Argument));
    return Target.getIntrinsicInstrCost({ID, Widen(I), Types}, Throughput);
  }
  if (isa<CmpInst, SelectInst>(I))
    return 1;
  return Target.getInstructionCost(I, Throughput) *
         (isa<CallInst>(I) ? Lanes : 1);
}

extern "C" {

const TTI *SsaTarget(FunctionAnalysisManager *FAM, Function *F) {
  return &FAM->getResult<TargetIRAnalysis>(*F);
}

uint32_t SsaThroughputCost(const TTI *Target, Instruction *I, unsigned Lanes) {
  return toNumber(Lanes > 1 ? widenedCost(*Target, I, Lanes)
                            : Target->getInstructionCost(I, Throughput));
}

uint32_t SsaSpliceCost(const TTI *Target, Type *Element, unsigned Lanes) {
  if (!VectorType::isValidElementType(Element))
    return toNumber(InstructionCost::getInvalid());
  auto *Ty = FixedVectorType::get(Element, Lanes);
  auto Mask = createSequentialMask(Lanes - 1, Lanes, 0);
#if LLVM_VERSION_MAJOR >= 21
  return toNumber(Target->getShuffleCost(TTI::SK_Splice, Ty, Ty, Mask,
                                         Throughput, Lanes - 1));
#else
  return toNumber(
      Target->getShuffleCost(TTI::SK_Splice, Ty, Mask, Throughput, Lanes - 1));
#endif
}

uint32_t SsaLatency(const TTI *Target, Instruction *I) {
  return toNumber(Target->getInstructionCost(I, TTI::TCK_Latency));
}

bool SsaIsTypeLegal(const TTI *Target, Type *Ty) {
  return Target->isTypeLegal(Ty);
}

bool SsaHasMaskedLoad(const TTI *Target, Type *Element) {
#if LLVM_VERSION_MAJOR >= 21
  return Target->isLegalMaskedLoad(Element, Align(16), /*AddressSpace=*/0);
#else
  return Target->isLegalMaskedLoad(Element, Align(16));
#endif
}

uint32_t SsaVectorBits(const TTI *Target) {
  return Target->getRegisterBitWidth(TTI::RGK_FixedWidthVector).getFixedValue();
}

uint32_t SsaRegisterCount(const TTI *Target, bool IsVector) {
  return Target->getNumberOfRegisters(
      Target->getRegisterClassForType(IsVector));
}

} // extern "C"
