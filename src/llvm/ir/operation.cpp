// Pure operations: comparing, simplifying and copying them.

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"

#include "../ffi.h"
#include "../versions.h"

using namespace llvm;

/// Whether an intrinsic's answer depends on where the call stands.
static bool dependsOnPlace(IntrinsicInst *Call) {
  switch (Call->getIntrinsicID()) {
  case Intrinsic::objectsize:
  case Intrinsic::is_constant:
    return true;
  case Intrinsic::threadlocal_address:
    return Call->getFunction()->isPresplitCoroutine();
  default:
    return false;
  }
}

/// Whether the target may round a call otherwise than the compiler would.
static bool hasLooseRounding(Instruction *I) {
  auto *Call = dyn_cast<IntrinsicInst>(I);
  auto IsFloat = [](Value *V) { return V->getType()->isFPOrFPVectorTy(); };
  return Call && any_of(Call->args(), IsFloat) &&
         !is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::fma,
                        Intrinsic::sqrt, Intrinsic::floor, Intrinsic::ceil,
                        Intrinsic::trunc, Intrinsic::round, Intrinsic::minimum,
                        Intrinsic::maximum, Intrinsic::is_fpclass,
                        Intrinsic::fptosi_sat, Intrinsic::fptoui_sat},
                       Call->getIntrinsicID());
}

/// Visits the attributes of a call's result and arguments that promise
/// something of the value, each with its index in the `AttributeList`.
template <typename Visitor>
static void forEachValuePromise(Instruction *I, Visitor Visit) {
  auto *Call = dyn_cast<CallBase>(I);
  AttributeList All = Call ? Call->getAttributes() : AttributeList();
  for (unsigned Index : All.indexes())
    for (Attribute Promise : All.getAttributes(Index))
      if (!Promise.isStringAttribute() &&
          is_contained({Attribute::NoFPClass, Attribute::Range,
                        Attribute::NonNull, Attribute::NoUndef},
                       Promise.getKindAsEnum()))
        Visit(Index, Promise);
}

static bool hasPromise(Instruction *I, unsigned Index, Attribute Promise) {
  auto *Call = dyn_cast<CallBase>(I);
  auto IsAt = [&](unsigned Index) {
    return Call->getAttributes().getAttributeAtIndex(
               Index, Promise.getKindAsEnum()) == Promise;
  };
  // Commutative operands may stand the other way round.
  constexpr unsigned First = AttributeList::FirstArgIndex;
  bool MaySwap = I->isCommutative() && (Index == First || Index == First + 1);
  return Call && (MaySwap ? IsAt(First) && IsAt(First + 1) : IsAt(Index));
}

extern "C" {

bool SsaIsPure(Instruction *I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    return Call->doesNotAccessMemory() && !Call->mayHaveSideEffects() &&
           Call->hasFnAttr(Attribute::Speculatable) && !Call->isConvergent() &&
           !Call->hasOperandBundles() && !ssa::isTokenLike(Call->getType()) &&
           !Call->isStrictFP() && !dependsOnPlace(Call);
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             GetElementPtrInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst, ExtractValueInst, InsertValueInst>(I);
}

bool SsaIsCommutative(Instruction *I) {
  // Of two zeros, machine code picks by their order.
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    if (is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                     Call->getIntrinsicID()))
      return Call->hasNoSignedZeros();
  auto *Compare = dyn_cast<CmpInst>(I);
  return Compare ? Compare->isCommutative() : I->isCommutative();
}

bool SsaIsSameOperation(Instruction *A, Instruction *B) {
  return A->isSameOperationAs(B);
}

bool SsaPromisesNoMore(Instruction *I, Instruction *Than) {
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I->getAllMetadataOtherThanDebugLoc(Attached);
  bool SharesAttributes = true;
  forEachValuePromise(I, [&](unsigned Index, Attribute Promise) {
    SharesAttributes &= hasPromise(Than, Index, Promise);
  });
  return SharesAttributes &&
         !(I->getRawSubclassOptionalData() &
           ~Than->getRawSubclassOptionalData()) &&
         all_of(Attached, [&](auto Entry) {
           return Than->getMetadata(Entry.first) == Entry.second;
         });
}

void SsaIntersectAnnotations(Instruction *I, Instruction *With) {
  I->andIRFlags(With);
  forEachValuePromise(I, [&](unsigned Index, Attribute Promise) {
    if (!hasPromise(With, Index, Promise))
      cast<CallBase>(I)->removeAttributeAtIndex(Index, Promise.getKindAsEnum());
  });
  // As if it moved: its value may be wanted where it would not have run.
  combineMetadataForCSE(I, With, /*DoesKMove=*/true);
}

void SsaCopyFlags(Instruction *I, Instruction *From) {
  I->copyIRFlags(From);
  I->copyMetadata(*From);
}

SsaText SsaOpcodeName(Instruction *I) {
  return SsaText::of(I->getOpcodeName());
}

SsaText SsaPredicateName(Instruction *I) {
  auto *Compare = dyn_cast<CmpInst>(I);
  return SsaText::of(
      Compare ? CmpInst::getPredicateName(Compare->getPredicate()) : "");
}

Value *SsaSimplify(Instruction *I, Value *const *Operands, Instruction *At) {
  if (hasLooseRounding(I))
    return nullptr;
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
  auto *Offset = dyn_cast<GEPOperator>(V);
  if (isa<ConstantExpr>(V) && Offset && Offset->hasAllConstantIndices()) {
    auto *Base = dyn_cast<GlobalValue>(Offset->getPointerOperand());
    return !Base || Base->isThreadLocal();
  }
  auto *C = dyn_cast<Constant>(V);
  return C && (isa<ConstantExpr>(C) || C->containsConstantExpression());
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

void SsaDropPoisonAnnotations(Instruction *I) {
  I->dropPoisonGeneratingAnnotations();
  forEachValuePromise(I, [&](unsigned Index, Attribute Promise) {
    cast<CallBase>(I)->removeAttributeAtIndex(Index, Promise.getKindAsEnum());
  });
}

bool SsaCalleeExcludesFloats(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee &&
         Callee->getAttributes().hasAttrSomewhere(Attribute::NoFPClass);
}

bool SsaIsStrictFP(Instruction *I) {
  auto *Call = dyn_cast<CallBase>(I);
  return Call && Call->isStrictFP();
}

bool SsaMayRoundFreely(Instruction *I) {
  return isa<FPMathOperator>(I) &&
         (I->hasAllowReassoc() || I->hasAllowContract() ||
          I->hasAllowReciprocal() || I->hasApproxFunc() ||
          I->hasNoSignedZeros() || I->hasMetadata(LLVMContext::MD_fpmath));
}

bool SsaIsDisjoint(Instruction *I) {
  auto *Or = dyn_cast<PossiblyDisjointInst>(I);
  return Or && Or->isDisjoint();
}

void SsaSalvageDebugInfo(Instruction *I) {
  if (I->isUsedByMetadata())
    salvageDebugInfo(*I);
}

bool SsaAllowsReassociation(Instruction *I) {
  return isa<FPMathOperator>(I) && I->hasAllowReassoc();
}

} // extern "C"
