// What debug info and symbols say about the source: places, types and names.

#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

#include "../ffi.h"

using namespace llvm;

namespace {

// These are in source.rs too.
struct FrameFields {
  SsaText Directory, File, Name, LinkageName;
  unsigned Line, Column;
  DILocation *InlinedAt;
};

struct MemberFields {
  SsaText Name;
  DIType *Type;
  uint64_t Offset;
};

struct SourceTypeFields {
  SsaText Origin;
  DIType *Element;
  uint64_t Bits;
  bool IsArray, IsReference;
};

DIType *withoutQualifiers(DIType *Ty) {
  using namespace dwarf;
  while (Ty &&
         is_contained({DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type,
                       DW_TAG_restrict_type, DW_TAG_atomic_type},
                      Ty->getTag()))
    Ty = cast<DIDerivedType>(Ty)->getBaseType();
  return Ty;
}

} // namespace

extern "C" {

FrameFields SsaFrameFields(DILocation *L) {
  DISubprogram *F = L->getScope()->getSubprogram();
  return {SsaText::of(L->getDirectory()),
          SsaText::of(L->getFilename()),
          SsaText::of(F->getName()),
          SsaText::of(F->getLinkageName()),
          L->getLine(),
          L->getColumn(),
          L->getInlinedAt()};
}

DILocation *SsaLoopStart(BasicBlock *Latch) {
  if (MDNode *ID = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop))
    for (const MDOperand &Part : ID->operands())
      if (auto *L = dyn_cast_or_null<DILocation>(Part))
        return L;
  return nullptr;
}

/// The type is null if the expression does more than pick a fragment.
MemberFields SsaVariableFields(DILocalVariable *V, DIExpression *E) {
  auto Part = E->getFragmentInfo();
  bool IsPlain = E->getNumElements() == (Part ? 3 : 0);
  return {SsaText::of(V->getName()),
          IsPlain ? withoutQualifiers(V->getType()) : nullptr,
          Part ? Part->OffsetInBits : 0};
}

MemberFields SsaGlobalFields(Value *V) {
  SmallVector<DIGlobalVariableExpression *, 1> Found;
  if (auto *Global = dyn_cast<GlobalVariable>(V))
    Global->getDebugInfo(Found);
  DIGlobalVariable *Info = Found.empty() ? nullptr : Found[0]->getVariable();
  return {SsaText::of(Info ? Info->getName() : ""),
          Info ? withoutQualifiers(Info->getType()) : nullptr, 0};
}

SourceTypeFields SsaSourceTypeFields(DIType *Ty) {
  DIScope *Origin = Ty;
  while (isa_and_nonnull<DINamespace, DIType>(Origin->getScope()))
    Origin = Origin->getScope();
  bool IsArray = Ty->getTag() == dwarf::DW_TAG_array_type;
  DIType *Element =
      IsArray ? cast<DICompositeType>(Ty)->getBaseType() : nullptr;
  if (auto *Pointer = dyn_cast<DIDerivedType>(Ty))
    Element = Pointer->getBaseType();
  return {SsaText::of(Origin->getName()), withoutQualifiers(Element),
          Ty->getSizeInBits(), IsArray,
          Ty->getTag() == dwarf::DW_TAG_reference_type};
}

/// A base class is a member without a name.
void SsaMembers(DIType *Ty, SsaSink<const MemberFields *> Sink) {
  auto *Record = dyn_cast<DICompositeType>(Ty);
  for (DINode *Element : Record ? Record->getElements() : DINodeArray())
    if (auto *M = dyn_cast_or_null<DIDerivedType>(Element);
        M && !M->isStaticMember()) {
      MemberFields Fields{SsaText::of(M->getName()),
                          withoutQualifiers(M->getBaseType()),
                          M->getOffsetInBits()};
      Sink(&Fields);
    }
}

/// Hands over nothing unless it is a name of C++.
void SsaDemangle(SsaText Name, bool WithParameters, SsaSink<SsaText> Sink) {
  if (!Name.ref().starts_with("_Z"))
    return;
  if (char *Text = itaniumDemangle(Name.ref(), WithParameters)) {
    Sink(SsaText::of(Text));
    std::free(Text);
  }
}

void SsaAnnotated(Module *M, SsaText Wanted, SsaSink<Value *> Sink) {
  auto *List = M->getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  for (Value *Element : List->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Element);
    StringRef Text;
    if (Entry && Entry->getNumOperands() > 1 &&
        getConstantStringInfo(Entry->getOperand(1), Text) &&
        Text == Wanted.ref())
      Sink(Entry->getOperand(0)->stripPointerCasts());
  }
}

void SsaAddStringAttribute(Function *F, SsaText Name) {
  F->addFnAttr(Name.ref());
}

SsaText SsaModuleName(Module *M) {
  return SsaText::of(M->getModuleIdentifier());
}

} // extern "C"
