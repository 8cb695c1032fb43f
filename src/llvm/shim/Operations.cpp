// Pure operations: comparing, simplifying and copying them.

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

extern "C" {

bool SsaIsPure(Instruction *I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    return Call->doesNotAccessMemory() && !Call->mayHaveSideEffects() &&
           Call->hasFnAttr(Attribute::Speculatable) && !Call->isConvergent() &&
           !Call->hasOperandBundles() && !Call->getType()->isTokenTy() &&
           // These two answer by what the optimiser knows where they stand.
           Call->getIntrinsicID() != Intrinsic::objectsize &&
           Call->getIntrinsicID() != Intrinsic::is_constant;
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             GetElementPtrInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst, ExtractValueInst, InsertValueInst>(I);
}

bool SsaIsCommutative(Instruction *I) {
  auto *Compare = dyn_cast<CmpInst>(I);
  return Compare ? Compare->isCommutative() : I->isCommutative();
}

bool SsaIsSameOperation(Instruction *A, Instruction *B) {
  return A->isSameOperationAs(B);
}

bool SsaPromisesNoMore(Instruction *I, Instruction *Than) {
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I->getAllMetadataOtherThanDebugLoc(Attached);
  return !(I->getRawSubclassOptionalData() &
           ~Than->getRawSubclassOptionalData()) &&
         all_of(Attached, [&](auto Entry) {
           return Than->getMetadata(Entry.first) == Entry.second;
         });
}

void SsaIntersectPromises(Instruction *I, Instruction *With) {
  I->andIRFlags(With);
  combineMetadataForCSE(I, With, /*DoesKMove=*/false);
}

const char *SsaOpcodeName(Instruction *I) { return I->getOpcodeName(); }

const char *SsaPredicateName(Instruction *I, size_t *Size) {
  auto *Compare = dyn_cast<CmpInst>(I);
  StringRef Name =
      Compare ? CmpInst::getPredicateName(Compare->getPredicate()) : "";
  *Size = Name.size();
  return Name.data();
}

Value *SsaSimplify(Instruction *I, Value *const *Operands, Instruction *At) {
  return simplifyInstructionWithOperands(
      I, {Operands, I->getNumOperands()},
      SimplifyQuery(I->getDataLayout(), At).getWithoutUndef());
}

Constant *SsaFoldLoad(LoadInst *Load, Value *Address) {
  auto *C = dyn_cast<Constant>(Address);
  if (!C || !Load->isUnordered())
    return nullptr;
  return ConstantFoldLoadFromConstPtr(C, Load->getType(),
                                      Load->getDataLayout());
}

bool SsaHasNaNLane(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  if (!C || !C->getType()->isFPOrFPVectorTy())
    return false;
  auto *Ty = dyn_cast<FixedVectorType>(C->getType());
  return C->isNaN() || (Ty && any_of(seq(Ty->getNumElements()), [&](auto I) {
                          Constant *Lane = C->getAggregateElement(I);
                          return Lane && Lane->isNaN();
                        }));
}

bool SsaIsComputedConstant(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  return C && (C->containsConstantExpression() ||
               (isa<ConstantExpr>(C) && !isa<GEPOperator>(C)));
}

/// Null operands are unknown.
bool SsaIsSpeculatable(Instruction *I, Value *const *Operands) {
  if (!I->isIntDivRem())
    return true;
  auto *Divisor = dyn_cast_or_null<ConstantInt>(Operands[1]);
  bool IsSigned = I->getOpcode() == Instruction::SDiv ||
                  I->getOpcode() == Instruction::SRem;
  return Divisor && !Divisor->isZero() && !(IsSigned && Divisor->isMinusOne());
}

Instruction *SsaSpeculate(Instruction *I, Value *const *Operands,
                          Instruction *Before) {
  Instruction *Copy = I->clone();
  for (Use &U : Copy->operands())
    U.set(Operands[U.getOperandNo()]);
  Copy->dropUBImplyingAttrsAndMetadata();
  Copy->insertBefore(Before->getIterator());
  Copy->dropLocation();
  return Copy;
}

void SsaSalvageDebugInfo(Instruction *I) {
  if (I->isUsedByMetadata())
    salvageDebugInfo(*I);
}

} // extern "C"
