// Debug records in the order in which a block holds them.

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Function.h"

#include "Text.h"

using namespace llvm;

extern "C" {

bool SsaHasDebugInfo(Function *F) { return F->getSubprogram(); }

void SsaBlockRecords(BasicBlock *BB, SsaSink<DbgVariableRecord *> Sink) {
  for (Instruction &I : *BB)
    for (DbgVariableRecord &R : filterDbgVars(I.getDbgRecordRange()))
      Sink(&R);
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

void SsaPointRecordAt(DbgVariableRecord *R, Value *Address) {
  R->replaceVariableLocationOp(0u, Address);
  R->setExpression(
      DIExpression::prepend(R->getExpression(), DIExpression::DerefBefore));
}

void SsaKillRecord(DbgVariableRecord *R) { R->setKillLocation(); }

} // extern "C"
