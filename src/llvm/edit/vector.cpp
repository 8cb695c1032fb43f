// Fixed-width vectors and their lanes.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

#include "../versions.h"

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 20
static bool isOverloadedAt(Intrinsic::ID ID, int Index) {
  return isVectorIntrinsicWithOverloadTypeAtArg(ID, Index, nullptr);
}
static Function *declareIntrinsic(Module *M, Intrinsic::ID ID,
                                  ArrayRef<Type *> Types) {
  return Intrinsic::getOrInsertDeclaration(M, ID, Types);
}
#else
static constexpr auto isOverloadedAt = isVectorIntrinsicWithOverloadTypeAtArg;
static constexpr auto declareIntrinsic = Intrinsic::getDeclaration;
#endif

extern "C" {

unsigned SsaLaneCount(Type *Ty) {
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  return Vector ? Vector->getNumElements() : 0;
}

Type *SsaWithLanes(Type *Ty, unsigned Lanes) {
  Type *Element = Ty->getScalarType();
  return Lanes == 1 ? Element : FixedVectorType::get(Element, Lanes);
}

Type *SsaWithLaneBits(Type *Ty, unsigned Bits) {
  return Ty->getWithNewType(IntegerType::get(Ty->getContext(), Bits));
}

unsigned SsaLaneBits(Function *F, Type *Ty) {
  return F->getDataLayout().getTypeSizeInBits(Ty->getScalarType());
}

bool SsaIsLaneWise(Instruction *I) {
  auto *Call = dyn_cast<IntrinsicInst>(I);
  bool IsKind = Call ? isTriviallyVectorizable(Call->getIntrinsicID()) &&
                           !Call->hasOperandBundles() && !Call->isStrictFP()
                     : isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst,
                           CastInst, FreezeInst, GetElementPtrInst>(I);
  unsigned Lanes = SsaLaneCount(I->getType());
  return IsKind && Lanes && all_of(I->operands(), [&](Value *V) {
           return SsaLaneCount(V->getType()) == Lanes ||
                  (!V->getType()->isVectorTy() && !isa<CastInst>(I));
         });
}

int SsaShuffledLane(ShuffleVectorInst *Shuffle, unsigned Lane) {
  return Shuffle->getMaskValue(Lane);
}

Instruction *SsaBuildNarrowed(Instruction *Before, Instruction *I, Type *Ty,
                              Value *const *Operands) {
  Instruction *Copy = I->clone();
  Copy->mutateType(Ty);
  for (Use &U : Copy->operands())
    U.set(Operands[U.getOperandNo()]);
  if (auto *Call = dyn_cast<IntrinsicInst>(Copy)) {
    Intrinsic::ID ID = Call->getIntrinsicID();
    SmallVector<Type *> Overloads;
    for (int Index = -1; Index < int(Call->arg_size()); ++Index)
      if (isOverloadedAt(ID, Index))
        Overloads.push_back(Index < 0 ? Ty : Operands[Index]->getType());
    Call->setCalledFunction(declareIntrinsic(I->getModule(), ID, Overloads));
  }
  Copy->insertBefore(Before->getIterator());
  return Copy;
}

Value *SsaBuildExtract(Instruction *Before, Value *Vector, unsigned Lane) {
  return IRBuilder<>(Before).CreateExtractElement(Vector, Lane);
}

Value *SsaBuildInsert(Instruction *Before, Value *Vector, Value *Scalar,
                      unsigned Lane) {
  return IRBuilder<>(Before).CreateInsertElement(Vector, Scalar, Lane);
}

Value *SsaBuildShuffle(Instruction *Before, Value *A, Value *B, const int *Mask,
                       size_t Lanes) {
  return IRBuilder<>(Before).CreateShuffleVector(A, B, ArrayRef(Mask, Lanes));
}

Value *SsaBuildSignExtend(Instruction *Before, Value *V, Type *To) {
  return IRBuilder<>(Before).CreateSExt(V, To);
}

Value *SsaBuildSignTest(Instruction *Before, Value *V) {
  return IRBuilder<>(Before).CreateIsNeg(V);
}

/// Lanes of all ones pick `Then`, and lanes of zeros `Else`.
Value *SsaBuildBlend(Instruction *Before, Value *Mask, Value *Then,
                     Value *Else) {
  IRBuilder<> B(Before);
  // Unlike a select, a bitwise operation lets the other side's poison through.
  auto Frozen = [&](Value *V) {
    return isGuaranteedNotToBePoison(V) ? V : B.CreateFreeze(V);
  };
  auto Masked = [&](Value *By, Value *V) {
    auto *C = dyn_cast<Constant>(V);
    return C && C->isAllOnesValue() ? By : B.CreateAnd(By, Frozen(V));
  };
  auto IsZero = [](Value *V) {
    return isa<Constant>(V) && cast<Constant>(V)->isNullValue();
  };
  if (IsZero(Else))
    return Masked(Mask, Then);
  if (IsZero(Then))
    return Masked(B.CreateNot(Mask), Else);
  auto *C = dyn_cast<Constant>(Then);
  return C && C->isAllOnesValue() ? B.CreateOr(Mask, Frozen(Else)) : nullptr;
}

} // extern "C"
