// Instructions that take values apart and put them together, and accesses of
// some of the bytes that another one moves.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

#include "../ir/walk.h"

using namespace llvm;

/// `Site` in parts.rs.
struct SsaSite {
  Value *Base;
  uint32_t Offset, Alignment;

  Align align() const { return commonAlignment(Align(Alignment), Offset); }

  Value *address(IRBuilderBase &B) const {
    if (!Offset)
      return Base;
    const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
    Type *Index = DL.getIndexType(Base->getType());
    return B.CreateInBoundsPtrAdd(Base, ConstantInt::get(Index, Offset));
  }
};

namespace {

/// Says of a new load or store what its model said of the same bytes.
void inheritTags(Instruction *Part, Instruction *Model, uint32_t Offset) {
  if (!Model->hasMetadataOtherThanDebugLoc())
    return;
  Part->copyMetadata(*Model, {LLVMContext::MD_mem_parallel_loop_access,
                              LLVMContext::MD_access_group,
                              LLVMContext::MD_nontemporal});
  if (isa<StoreInst>(Part))
    Part->copyMetadata(*Model, {LLVMContext::MD_DIAssignID});
  if (AAMDNodes Tags = Model->getAAMetadata())
    Part->setAAMetadata(Tags.adjustForAccess(Offset, getLoadStoreType(Part),
                                             Model->getDataLayout()));
}

SmallVector<unsigned> pathTo(Instruction *At, Value *Whole, uint32_t Offset) {
  SmallVector<unsigned> Path;
  ssa::findLeaf(At->getDataLayout(), Whole->getType(), Offset, Path);
  return Path;
}

} // namespace

extern "C" {

Value *SsaBuildReinterpret(Instruction *Before, Value *V, Type *To) {
  const DataLayout &DL = Before->getDataLayout();
  auto Numeric = [&](Type *Ty) {
    return Ty->isPtrOrPtrVectorTy() ? DL.getIntPtrType(Ty) : Ty;
  };
  IRBuilder<> B(Before);
  if (CastInst::castIsValid(Instruction::BitCast, V, To))
    return B.CreateBitCast(V, To);
  V = B.CreateBitOrPointerCast(V, Numeric(V->getType()));
  unsigned Has = DL.getTypeSizeInBits(V->getType());
  unsigned Wants = DL.getTypeSizeInBits(To);
  if (Has != Wants)
    V = B.CreateZExtOrTrunc(B.CreateBitCast(V, B.getIntNTy(Has)),
                            B.getIntNTy(Wants));
  return B.CreateBitOrPointerCast(B.CreateBitCast(V, Numeric(To)), To);
}

Value *SsaBuildSplat(Instruction *Before, Value *Byte, uint32_t Bytes) {
  IRBuilder<> B(Before);
  Value *Wide = B.CreateZExt(Byte, B.getIntNTy(8 * Bytes));
  APInt Ones = APInt::getSplat(8 * Bytes, APInt(8, 1));
  return Bytes == 1 ? Byte : B.CreateMul(Wide, B.getInt(Ones));
}

Value *SsaBuildPlainSelect(Instruction *Before, Value *If, Value *Then,
                           Value *Else) {
  return IRBuilder<>(Before).CreateSelect(If, Then, Else);
}

Value *SsaBuildLeaf(Instruction *Before, Value *Whole, uint32_t Offset) {
  return IRBuilder<>(Before).CreateExtractValue(Whole,
                                                pathTo(Before, Whole, Offset));
}

Value *SsaBuildWithLeaf(Instruction *Before, Value *Whole, Value *Leaf,
                        uint32_t Offset) {
  return IRBuilder<>(Before).CreateInsertValue(Whole, Leaf,
                                               pathTo(Before, Whole, Offset));
}

Value *SsaBuildAddress(Instruction *Before, const SsaSite *Site) {
  IRBuilder<> B(Before);
  return Site->address(B);
}

Value *SsaLoadPart(Instruction *Model, uint32_t Offset, Type *Ty,
                   const SsaSite *From) {
  IRBuilder<> B(Model);
  LoadInst *Load = B.CreateAlignedLoad(Ty, From->address(B), From->align());
  inheritTags(Load, Model, Offset);
  return Load;
}

void SsaStorePart(Instruction *Model, uint32_t Offset, Value *V,
                  const SsaSite *To) {
  IRBuilder<> B(Model);
  inheritTags(B.CreateAlignedStore(V, To->address(B), To->align()), Model,
              Offset);
}

void SsaBlankPart(Instruction *Model, uint32_t Bytes, const SsaSite *To) {
  IRBuilder<> B(Model);
  if (Bytes <= 8)
    B.CreateAlignedStore(UndefValue::get(B.getIntNTy(8 * Bytes)),
                         To->address(B), To->align());
  else if (auto *Call = dyn_cast<CallInst>(Model);
           Call && Call->getIntrinsicID() == Intrinsic::memcpy_inline)
    B.CreateMemSetInline(To->address(B), To->align(),
                         UndefValue::get(B.getInt8Ty()), B.getInt64(Bytes));
  else
    B.CreateMemSet(To->address(B), UndefValue::get(B.getInt8Ty()), Bytes,
                   To->align());
}

Instruction *SsaRepeatPart(MemIntrinsic *Model, uint32_t Offset,
                           uint32_t Bytes) {
  auto *Part = cast<MemIntrinsic>(Model->clone());
  Part->setLength(ConstantInt::get(Model->getLength()->getType(), Bytes));
  Part->setAAMetadata(Model->getAAMetadata().adjustForAccess(Offset, Bytes));
  Part->setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
  for (unsigned Index : {0, 1}) {
    Part->removeParamAttr(Index, Attribute::Dereferenceable);
    Part->removeParamAttr(Index, Attribute::DereferenceableOrNull);
  }
  return IRBuilder<>(Model).Insert(Part);
}

void SsaRedirect(Instruction *I, bool IsTarget, const SsaSite *Site) {
  IRBuilder<> B(I);
  auto Set = [&](unsigned Index) {
    Type *Ty = I->getOperand(Index)->getType();
    I->setOperand(Index, B.CreateAddrSpaceCast(Site->address(B), Ty));
  };
  if (auto *Load = dyn_cast<LoadInst>(I)) {
    Set(0);
    Load->setAlignment(std::min(Load->getAlign(), Site->align()));
  } else if (auto *Store = dyn_cast<StoreInst>(I)) {
    Set(1);
    Store->setAlignment(std::min(Store->getAlign(), Site->align()));
  } else if (I->isLifetimeStartOrEnd()) {
    Set(ssa::MarkedOperand);
#if LLVM_VERSION_MAJOR < 22
    auto *Alloca = cast<AllocaInst>(Site->Base);
    I->setOperand(0,
                  B.getInt64(*Alloca->getAllocationSize(I->getDataLayout())));
#endif
  } else if (IsTarget) {
    Set(0);
    cast<MemIntrinsic>(I)->setDestAlignment(Site->align());
  } else {
    Set(1);
    cast<MemTransferInst>(I)->setSourceAlignment(Site->align());
  }
}

uint32_t SsaAlignmentOf(Instruction *I, bool IsTarget) {
  Align Known;
  if (auto *Alloca = dyn_cast<AllocaInst>(I))
    Known = Alloca->getAlign();
  else if (auto *Call = dyn_cast<CallBase>(I))
    Known = Call->getParamAlign(!IsTarget).valueOrOne();
  else
    Known = getLoadStoreAlignment(I);
  return std::min<uint64_t>(Known.value(), 1u << 31);
}

AllocaInst *SsaAllocatePart(AllocaInst *Whole, uint32_t Offset,
                            uint32_t Bytes) {
  IRBuilder<> B(Whole);
  Type *Ty = Whole->getAllocatedType();
  if (Whole->getDataLayout().getTypeAllocSize(Ty) != TypeSize::getFixed(Bytes))
    Ty = ArrayType::get(B.getInt8Ty(), Bytes);
  auto *Part =
      B.Insert(new AllocaInst(Ty, Whole->getAddressSpace(), nullptr,
                              commonAlignment(Whole->getAlign(), Offset)));
  Part->takeName(Whole);
  return Part;
}

} // extern "C"
