// What instructions, constants and globals say about memory.

#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

#include "Text.h"
#include "Versions.h"

#include <numeric>

using namespace llvm;

namespace {

/// `Displacement` in memory.rs.
struct Displacement {
  int64_t Base;
  uint64_t Stride;
};

/// The last two fields of `Piece` in memory.rs.
struct Address {
  GlobalObject *Object;
  int64_t Offset;
};

/// `Piece` in memory.rs.
struct Piece {
  Displacement Place;
  uint64_t Size;
  bool IsPointer;
  Address Target;
};

/// Longer arrays in initializers are folded by their stride.
constexpr unsigned MaxUnfolded = 8;

Address resolve(Value *Pointer, const DataLayout &DL) {
  APInt Offset(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true);
  if (!isa<GlobalVariable, Function>(Base))
    return {};
  return {cast<GlobalObject>(Base), Offset.sextOrTrunc(64).getSExtValue()};
}

/// Whether `resolve` sees through this user of a global's address.
bool keepsTrack(Constant *User, const DataLayout &DL) {
  if (isa<ConstantAggregate, GlobalVariable>(User))
    return true;
  auto *Alias = dyn_cast<GlobalAlias>(User);
  return (Alias ? Alias->hasLocalLinkage() : isa<ConstantExpr>(User)) &&
         User->getType()->isPointerTy() && resolve(User, DL).Object;
}

} // namespace

extern "C" {

/// Bit 0 if it holds a pointer, and bit 1 if it holds anything else. A type
/// with too many parts to look through for each value may hold both.
unsigned SsaContents(Type *Root) {
  constexpr size_t MaxParts = 1024;
  if (Root->getNumContainedTypes() == 0)
    return Root->isPointerTy() ? 1 : 2;
  unsigned Contents = 0;
  SmallSetVector<Type *, 8> Parts;
  Parts.insert(Root);
  for (size_t I = 0, Seen = 0; I < Parts.size(); ++I)
    if ((Seen += Parts[I]->getNumContainedTypes()) > MaxParts)
      return 3;
    else if (isa<StructType, ArrayType, VectorType>(Parts[I]))
      Parts.insert(Parts[I]->subtype_begin(), Parts[I]->subtype_end());
    else
      Contents |= Parts[I]->isPointerTy() ? 1 : 2;
  return Contents;
}

Displacement SsaDisplacement(GetElementPtrInst *GEP) {
  const DataLayout &DL = GEP->getDataLayout();
  unsigned Bits = DL.getIndexTypeSizeInBits(GEP->getType());
#if LLVM_VERSION_MAJOR >= 20
  SmallMapVector<Value *, APInt, 4> Scales;
#else
  MapVector<Value *, APInt> Scales;
#endif
  APInt Base(Bits, 0);
  if (GEP->getType()->isVectorTy() || Bits > 64 ||
      !GEP->collectOffset(DL, Bits, Scales, Base))
    return {0, 1};
  // A sum that may wrap is known only modulo a power of two.
  uint64_t Stride =
      GEP->hasNoUnsignedSignedWrap() ? 0 : 1ull << std::min(Bits, 63u);
  for (auto &[Index, Scale] : Scales)
    Stride = std::gcd(Stride, Scale.abs().getZExtValue());
  return {Base.getSExtValue(), Stride};
}

/// All ones if that is not fixed.
uint64_t SsaAccessSize(Instruction *I) {
  LocationSize Size = MemoryLocation::get(I).Size;
  return Size.hasValue() && !Size.isScalable() ? Size.getValue().getFixedValue()
                                               : ~0ull;
}

bool SsaSynchronizes(Instruction *I) {
  return I->isAtomic() || I->isVolatile();
}

unsigned SsaPointerSize(Module *M) {
  return M->getDataLayout().getPointerSize();
}

bool SsaIsBlank(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  return C && (C->isNullValue() || isa<UndefValue>(C));
}

/// Leaves out what is zero or undefined, unless it could be an address.
void SsaPieces(Module *M, Value *Root, bool NullIsValid, size_t Limit,
               SsaSink<Piece> Sink) {
  const DataLayout &DL = M->getDataLayout();
  SmallVector<std::pair<Value *, Displacement>> Pending = {{Root, {0, 0}}};
  for (; !Pending.empty() && Limit > 0; --Limit) {
    auto [V, Place] = Pending.pop_back_val();
    Type *Ty = V->getType();
    bool IsPointer = Ty->isPointerTy();
    if (SsaIsBlank(V) &&
        !(IsPointer && (NullIsValid || Ty->getPointerAddressSpace())))
      continue;
    if (!isa<ConstantAggregate>(V)) {
      uint64_t Size = Ty->isSized() && !Ty->isScalableTy()
                          ? DL.getTypeStoreSize(Ty).getFixedValue()
                          : ~0ull;
      Sink({Place, Size, IsPointer, IsPointer ? resolve(V, DL) : Address{}});
      continue;
    }
    auto *Struct = Ty->isScalableTy() ? nullptr : dyn_cast<StructType>(Ty);
    auto *Whole = cast<Constant>(V);
    for (Use &Part : reverse(MutableArrayRef(Whole->op_begin(), Whole->op_end())
                                 .take_front(Limit))) {
      uint64_t Size = DL.getTypeAllocSize(Part->getType()).getKnownMinValue();
      Displacement Inner = Place;
      if (Struct)
        Inner.Base +=
            DL.getStructLayout(Struct)->getElementOffset(Part.getOperandNo());
      else if (Ty->isArrayTy() && Ty->getArrayNumElements() <= MaxUnfolded)
        Inner.Base += Size * Part.getOperandNo();
      else
        Inner.Stride = std::gcd(Inner.Stride, Ty->isArrayTy() ? Size : 1);
      Pending.push_back({Part, Inner});
    }
  }
}

void SsaGlobalObjects(Module *M, SsaSink<GlobalObject *> Sink) {
  for (GlobalVariable &G : M->globals())
    Sink(&G);
  for (Function &F : *M)
    Sink(&F);
}

Constant *SsaInitializer(GlobalObject *G) {
  auto *Variable = dyn_cast<GlobalVariable>(G);
  return Variable && Variable->hasInitializer() ? Variable->getInitializer()
                                                : nullptr;
}

/// Whether its address can be had by a way that `SsaPieces` does not show.
bool SsaIsPublic(GlobalObject *G) {
  auto *Variable = dyn_cast<GlobalVariable>(G);
  auto *F = dyn_cast<Function>(G);
  if (!G->hasLocalLinkage() ||
      (F && (F->hasPrefixData() || F->hasPrologueData())) || G->hasSection() ||
      (Variable && Variable->isExternallyInitialized()))
    return true;
  SmallSetVector<Constant *, 8> Holders;
  Holders.insert(G);
  for (size_t I = 0; I < Holders.size(); ++I)
    for (User *U : Holders[I]->users()) {
      auto *C = dyn_cast<Constant>(U);
      if (C && !keepsTrack(C, G->getDataLayout()))
        return true;
      if (C && !isa<GlobalVariable>(C))
        Holders.insert(C);
    }
  return false;
}

bool SsaIsWhatItSeems(Function *F) {
  return F->hasExactDefinition() && !F->isInterposable() &&
         !F->hasFnAttribute(Attribute::Naked) && !F->isPresplitCoroutine();
}

bool SsaNullIsValid(Function *F) { return F->nullPointerIsDefined(); }

/// Empty without debug info.
SsaText SsaSourceName(Value *V) {
  if (auto *Variable = dyn_cast<GlobalVariable>(V)) {
    SmallVector<DIGlobalVariableExpression *, 1> Entries;
    Variable->getDebugInfo(Entries);
    return SsaText::of(Entries.empty() ? ""
                                       : Entries[0]->getVariable()->getName());
  }
  if (isa<Constant>(V))
    return SsaText::of("");
  auto Records = ssa::debugUsers(V);
  // The first to be declared, since the order of the records is not fixed.
  auto Key = [](DbgVariableRecord *R) {
    return std::pair(R->getVariable()->getLine(), R->getVariable()->getName());
  };
  auto First =
      min_element(Records, [&](auto *A, auto *B) { return Key(A) < Key(B); });
  return SsaText::of(Records.empty() ? "" : Key(*First).second);
}

} // extern "C"
