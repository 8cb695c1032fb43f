// Debug records: finding, reading and changing them.

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Function.h"

#include "../ffi.h"
#include "../versions.h"

using namespace llvm;

namespace {

/// `RawRecord` in records.rs.
struct RecordFields {
  DILocalVariable *Variable;
  DIExpression *Expression;
  DILocation *Location;
  bool IsDeclare;
  bool IsAssign;
};

} // namespace

extern "C" {

bool SsaHasDebugInfo(Function *F) { return F->getSubprogram(); }

void SsaBlockRecords(BasicBlock *BB, SsaSink<DbgVariableRecord *> Sink) {
  for (Instruction &I : *BB)
    for (DbgVariableRecord &R : filterDbgVars(I.getDbgRecordRange()))
      Sink(&R);
}

void SsaDebugUsers(Value *V, SsaSink<DbgVariableRecord *> Sink) {
  if (V->isUsedByMetadata())
    for_each(ssa::debugUsers(V), Sink);
}

void SsaAssignmentMarkers(Instruction *I, SsaSink<DbgVariableRecord *> Sink) {
  for_each(at::getDVRAssignmentMarkers(I), Sink);
}

RecordFields SsaRecordFields(DbgVariableRecord *R) {
  return {R->getVariable(), R->getExpression(), R->getDebugLoc().get(),
          R->isDbgDeclare(), R->isDbgAssign()};
}

Value *SsaRecordAddress(DbgVariableRecord *R) {
  return R->hasArgList() && !R->isDbgAssign() ? nullptr : R->getAddress();
}

Instruction *SsaRecordPlace(DbgVariableRecord *R) {
  return R->getMarker()->MarkedInstr;
}

/// The address of an assignment counts as its last operand.
Value *SsaRecordOperand(DbgVariableRecord *R, unsigned Index) {
  if (Index < R->getNumVariableLocationOps())
    return R->getVariableLocationOp(Index);
  bool IsAddress = R->isDbgAssign() && Index == R->getNumVariableLocationOps();
  return IsAddress ? R->getAddress() : nullptr;
}

void SsaSetRecordOperand(DbgVariableRecord *R, unsigned Index, Value *V) {
  if (Index < R->getNumVariableLocationOps())
    R->replaceVariableLocationOp(Index, V);
  else
    R->setAddress(V);
}

void SsaEraseRecord(DbgVariableRecord *R) { R->eraseFromParent(); }

void SsaAssignToValue(DbgVariableRecord *R) {
  auto *Plain = new DbgVariableRecord(R->getRawLocation(), R->getVariable(),
                                      R->getExpression(), R->getDebugLoc());
  Plain->insertBefore(R);
  R->eraseFromParent();
}

void SsaRecordSubject(DbgVariableRecord *R, uint64_t Subject[4]) {
  auto Part = R->getFragment().value_or(DIExpression::FragmentInfo(0, 0));
  Subject[0] = reinterpret_cast<uintptr_t>(R->getVariable());
  Subject[1] = reinterpret_cast<uintptr_t>(R->getDebugLoc().getInlinedAt());
  Subject[2] = Part.OffsetInBits;
  Subject[3] = Part.SizeInBits;
}

Value *SsaPlainOperand(DbgVariableRecord *R) {
  bool IsPlain =
      R->isDbgValue() && !R->hasArgList() && !R->getExpression()->isComplex();
  return IsPlain ? R->getVariableLocationOp(0) : nullptr;
}

DbgVariableRecord *SsaRepeatRecord(DbgVariableRecord *R, Instruction *Before) {
  DbgVariableRecord *Copy = R->clone();
  Before->getParent()->insertDbgRecordBefore(Copy, Before->getIterator());
  return Copy;
}

void SsaInsertFragment(DbgVariableRecord *R, Value *V, unsigned Offset,
                       unsigned Bits) {
  uint64_t Whole = R->getFragmentSizeInBits().value_or(0);
  std::optional<DIExpression *> Part = R->getExpression();
  if (Offset + Bits > Whole)
    return;
  if (Bits != Whole)
    Part = DIExpression::createFragmentExpression(*Part, Offset, Bits);
  if (!Part)
    return;
  DbgVariableRecord *Copy = R->clone();
  Copy->replaceVariableLocationOp(0u, V);
  Copy->setExpression(*Part);
  Copy->insertAfter(R);
}

void SsaPointRecordAt(DbgVariableRecord *R, Value *Address) {
  R->replaceVariableLocationOp(0u, Address);
  R->setExpression(
      DIExpression::prepend(R->getExpression(), DIExpression::DerefBefore));
}

void SsaKillRecord(DbgVariableRecord *R) { R->setKillLocation(); }

bool SsaHasDebugRecords(Instruction *I) {
  return I->DebugMarker && I->hasDbgRecords();
}

} // extern "C"
