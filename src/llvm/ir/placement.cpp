// Where in memory a debug record puts its variable, and fragments of that.

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace {

// These are `Binding` in debug.rs and `Placement` in placement.rs.
struct BindingFields {
  DILocalVariable *Variable;
  DIExpression *Expression;
  DILocation *Location;
};

struct Placement {
  BindingFields Binding;
  int64_t Offset;
  uint64_t Bits;
  bool IsIndirect;
};

} // namespace

extern "C" {

bool SsaPlacement(DbgVariableRecord *R, Placement *Out) {
  DIExpression *Expression = R->getExpression();
  int64_t Offset = 0;
  if (R->isDbgAssign()) {
    if (!R->getAddressExpression()->extractIfOffset(Offset))
      return false;
  } else if (!R->isDbgDeclare()) {
    return false;
  } else if (Expression->isComplex()) {
    SmallVector<uint64_t> Rest;
    if (!Expression->extractLeadingOffset(Offset, Rest))
      return false;
    Expression = DIExpression::get(Expression->getContext(), Rest);
  }
  bool IsIndirect = R->isDbgDeclare() && Expression->startsWithDeref();
  if (IsIndirect)
    Expression = DIExpression::append(
        DIExpression::get(Expression->getContext(),
                          Expression->getElements().drop_front()),
        {dwarf::DW_OP_deref});
  else if (Expression->isComplex())
    return false;
  *Out = {{R->getVariable(), Expression, R->getDebugLoc().get()},
          Offset,
          R->getFragmentSizeInBits().value_or(0),
          IsIndirect};
  return true;
}

/// The expression of the binding computes nothing.
void SsaNarrowBinding(BindingFields *B, uint64_t Offset, uint64_t Bits,
                      uint64_t Shift) {
  auto Old = B->Expression->getFragmentInfo();
  Offset += Old ? Old->OffsetInBits : 0;
  SmallVector<uint64_t, 8> Ops;
  if (Shift)
    Ops = {dwarf::DW_OP_constu, Shift, dwarf::DW_OP_shr,
           dwarf::DW_OP_stack_value};
  if (Offset || B->Variable->getSizeInBits() != Bits)
    Ops.append({dwarf::DW_OP_LLVM_fragment, Offset, Bits});
  B->Expression = DIExpression::get(B->Expression->getContext(), Ops);
}

void SsaDeclareIn(const BindingFields *B, AllocaInst *Alloca, uint32_t Offset,
                  DbgVariableRecord *Before) {
  auto *Where =
      DIExpression::prepend(B->Expression, DIExpression::ApplyOffset, Offset);
  DbgVariableRecord::createDVRDeclare(Alloca, B->Variable, Where, B->Location)
      ->insertBefore(Before);
}

void SsaAssignIn(const BindingFields *B, AllocaInst *Alloca, uint32_t Offset,
                 Instruction *Writer, Value *V) {
  LLVMContext &C = Alloca->getContext();
  if (!Writer->hasMetadata(LLVMContext::MD_DIAssignID)) {
    if (Writer != Alloca)
      return;
    Writer->setMetadata(LLVMContext::MD_DIAssignID, DIAssignID::getDistinct(C));
  }
  auto *Where = DIExpression::prepend(DIExpression::get(C, {}),
                                      DIExpression::ApplyOffset, Offset);
  DbgVariableRecord::createLinkedDVRAssign(
      Writer, V ? V : PoisonValue::get(Type::getInt1Ty(C)), B->Variable,
      B->Expression, Alloca, Where, B->Location);
}

} // extern "C"
