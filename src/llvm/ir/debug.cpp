// Source locations, and the source variables that debug records describe.

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instruction.h"

#include "../ffi.h"

using namespace llvm;

namespace {

/// `RawLocation` in debug.rs.
struct LocationFields {
  DILocalScope *Scope;
  unsigned Line;
  bool IsInlined;
};

} // namespace

extern "C" {

void SsaInsertDebugValue(Value *V, DILocalVariable *Variable,
                         DIExpression *Expression, DILocation *Location,
                         Instruction *Before, bool AheadOfRecords) {
  auto *R = new DbgVariableRecord(ValueAsMetadata::get(V), Variable, Expression,
                                  Location);
  Before->getParent()->createMarker(Before)->insertDbgRecord(R, AheadOfRecords);
}

SsaText SsaVariableName(DILocalVariable *Variable) {
  return SsaText::of(Variable->getName());
}

/// Zero if unknown.
uint64_t SsaDescribedBits(DIExpression *Expression, DILocalVariable *Variable) {
  return Expression->getActiveBits(Variable).value_or(0);
}

bool SsaIsDeref(DIExpression *Expression) { return Expression->isDeref(); }

DIExpression *SsaWithoutLeadingDeref(DIExpression *Expression) {
  ArrayRef<uint64_t> Elements = Expression->getElements();
  if (Elements.empty() || Elements.front() != dwarf::DW_OP_deref)
    return nullptr;
  return DIExpression::get(Expression->getContext(), Elements.drop_front());
}

LocationFields SsaLocationFields(DILocation *L) {
  return {L->getScope(), L->getLine(), L->getInlinedAt() != nullptr};
}

DILocalScope *SsaParentScope(DILocalScope *Scope) {
  auto *Block = dyn_cast<DILexicalBlockBase>(Scope);
  return Block ? Block->getScope() : nullptr;
}

DILocation *SsaLineZeroIn(DILocalScope *Scope) {
  return DILocation::get(Scope->getContext(), 0, 0, Scope);
}

unsigned SsaVariableLine(DILocalVariable *V) { return V->getLine(); }

DILocation *SsaAtLine(DILocation *Location, unsigned Line) {
  return DILocation::get(Location->getContext(), Line, Line ? 1 : 0,
                         Location->getScope(), Location->getInlinedAt());
}

DILocation *SsaMergeLocations(DILocation *A, DILocation *B) {
  return DILocation::getMergedLocation(A, B);
}

DILocation *SsaLocation(Instruction *I) { return I->getDebugLoc().get(); }

} // extern "C"
