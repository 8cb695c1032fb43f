// New instructions, copies of blocks, and tags on loops.

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "../ffi.h"

using namespace llvm;

namespace {

struct Builder : IRBuilder<InstSimplifyFolder> {
  explicit Builder(Instruction *Before)
      : IRBuilder(Before->getContext(),
                  InstSimplifyFolder(Before->getDataLayout())) {
    SetInsertPoint(Before);
  }
};

/// `Binary` in builder.rs.
enum class Binary : uint8_t {
  Add,
  Subtract,
  Multiply,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Divide,
  Remainder,
  AtLeast,
  AtLeastSigned,
  Above,
  Equal,
  NotEqual,
  Offset
};

/// `FloatTest` in builder.rs.
enum class FloatTest : uint8_t { Number, BelowLargest, Ordinary, Zero };

Value *build(IRBuilderBase &&B, Binary Op, Value *L, Value *R) {
  switch (Op) {
  case Binary::Add:
    return B.CreateAdd(L, R);
  case Binary::Subtract:
    return B.CreateSub(L, R);
  case Binary::Multiply:
    return B.CreateMul(L, R);
  case Binary::And:
    return B.CreateAnd(L, R);
  case Binary::Or:
    return B.CreateOr(L, R);
  case Binary::Xor:
    return B.CreateXor(L, R);
  case Binary::ShiftLeft:
    return B.CreateShl(L, R);
  case Binary::ShiftRight:
    return B.CreateLShr(L, R);
  case Binary::Divide:
    return B.CreateUDiv(L, R);
  case Binary::Remainder:
    return B.CreateURem(L, R);
  case Binary::AtLeastSigned:
    return B.CreateICmpSGE(L, R);
  case Binary::Above:
    return B.CreateICmpUGT(L, R);
  case Binary::NotEqual:
    return B.CreateICmpNE(L, R);
  case Binary::AtLeast:
    return B.CreateICmpUGE(L, R);
  case Binary::Equal:
    return B.CreateICmpEQ(L, R);
  case Binary::Offset:
    return B.CreatePtrAdd(L, R);
  }
  llvm_unreachable("no such operation");
}

} // namespace

/// Both bounds are positive and excluded. Positive IEEE numbers are ordered as
/// their bits are, so one compare of integers serves.
static Value *isBetween(IRBuilder<> &B, Value *V, const APFloat &Low,
                        const APFloat &High) {
  Type *Ty = V->getType();
  if (!Ty->isIEEELikeFPTy()) {
    Value *Above = B.CreateFCmpOGT(V, ConstantFP::get(Ty, Low));
    return B.CreateAnd(Above, B.CreateFCmpOLT(V, ConstantFP::get(Ty, High)));
  }
  APInt First = Low.bitcastToAPInt() + 1;
  Value *Bits = B.CreateBitCast(V, B.getIntNTy(First.getBitWidth()));
  return B.CreateICmpULT(B.CreateSub(Bits, B.getInt(First)),
                         B.getInt(High.bitcastToAPInt() - First));
}

extern "C" {

Value *SsaBuildBinary(Instruction *Before, Binary Op, bool Simplify, Value *L,
                      Value *R) {
  return Simplify ? build(Builder(Before), Op, L, R)
                  : build(IRBuilder<>(Before), Op, L, R);
}

Value *SsaBuildSelect(Instruction *Before, Value *If, Value *Then,
                      Value *Else) {
  return Builder(Before).CreateSelect(If, Then, Else);
}

Value *SsaBuildFloatTest(Instruction *Before, FloatTest Test, Value *V) {
  IRBuilder<> B(Before);
  Type *Ty = V->getType();
  const fltSemantics &Format = Ty->getFltSemantics();
  switch (Test) {
  case FloatTest::Number:
    return B.CreateFCmpORD(V, V);
  case FloatTest::BelowLargest:
    return B.CreateFCmpOLT(V, ConstantFP::get(Ty, APFloat::getLargest(Format)));
  case FloatTest::Ordinary:
    return isBetween(B, V, APFloat::getSmallestNormalized(Format),
                     APFloat::getLargest(Format));
  case FloatTest::Zero:
    return B.CreateFCmpOEQ(V, ConstantFP::getZero(Ty));
  }
  llvm_unreachable("no such test");
}

Value *SsaBuildMagnitude(Instruction *Before, Value *V) {
  return IRBuilder<>(Before).CreateUnaryIntrinsic(Intrinsic::fabs, V);
}

Value *SsaBuildFreeze(Instruction *Before, Value *V) {
  return Builder(Before).CreateFreeze(V);
}

Value *SsaBuildResize(Instruction *Before, Value *V, Type *To, bool IsSigned) {
  Builder B(Before);
  return V->getType()->isPointerTy() ? B.CreatePtrToInt(V, To)
                                     : B.CreateIntCast(V, To, IsSigned);
}

Value *SsaBuildField(Instruction *Before, Value *Of, unsigned Index,
                     SsaText Name) {
  return IRBuilder<>(Before).CreateExtractValue(Of, Index, Name.ref());
}

void SsaMoveBefore(Instruction *I, Instruction *Before) {
  I->moveBefore(*Before->getParent(), Before->getIterator());
}

void SsaCopyBlocks(BasicBlock *const *Blocks, size_t Count,
                   SsaSink<BasicBlock *> Sink) {
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *BB : ArrayRef(Blocks, Count)) {
    Copies.push_back(CloneBasicBlock(BB, Map, ".copy", BB->getParent()));
    Map[BB] = Copies.back();
  }
  remapInstructionsInBlocks(Copies, Map);

  LLVMContext &C = Copies.front()->getContext();
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Copies, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Copies, C, "copy");
  DenseMap<MDNode *, MDNode *> LoopIDs;
  for (BasicBlock *BB : Copies)
    if (MDNode *ID = BB->back().getMetadata(LLVMContext::MD_loop)) {
      MDNode *&NewID = LoopIDs[ID];
      NewID = NewID ? NewID : makePostTransformationMetadata(C, ID, {}, {});
      BB->back().setMetadata(LLVMContext::MD_loop, NewID);
    }
  for_each(Copies, Sink);
}

bool SsaHasAddressTaken(BasicBlock *BB) { return BB->hasAddressTaken(); }

/// The tag's number, 1 if it has none, or -1 if the loop lacks the tag.
int64_t SsaLoopTag(BasicBlock *Latch, SsaText Name) {
  MDNode *ID = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
  MDNode *Tag = findOptionMDForLoopID(ID, Name.ref());
  if (!Tag)
    return -1;
  auto *Number =
      Tag->getNumOperands() > 1
          ? mdconst::dyn_extract_or_null<ConstantInt>(Tag->getOperand(1))
          : nullptr;
  return Number ? Number->getLimitedValue(INT32_MAX) : 1;
}

/// Gives the loop an identity of its own, with one more tag. A negative number
/// is left out.
void SsaAddLoopTag(BasicBlock *Latch, SsaText Name, int64_t Number) {
  LLVMContext &C = Latch->getContext();
  Instruction *Branch = Latch->getTerminator();
  SmallVector<Metadata *, 2> Parts = {MDString::get(C, Name.ref())};
  if (Number >= 0)
    Parts.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(C), Number)));
  MDNode *Tag = MDNode::get(C, Parts);
  Branch->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          C, Branch->getMetadata(LLVMContext::MD_loop), {}, {Tag}));
}

} // extern "C"
