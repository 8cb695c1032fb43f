// With debug info, remarks name the variable and point into the source.
// RUN: env SSA_START=ssa-mem2reg %clang -O1 -g -Rpass=ssa-mem2reg -Rpass-missed=ssa-mem2reg -c %s -o %t.o 2>&1 | FileCheck %s

void fill(int *);

int pick(void) {
  int escapes;
  // CHECK: remarks.c:[[@LINE+1]]:{{[0-9]+}}: remark: promoted 'result', placing 1 phi [-Rpass=ssa-mem2reg]
  int result = 0;
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: 'escapes' is not promoted: its address is passed to a call
  fill(&escapes);
  if (escapes)
    result = 4;
  return result;
}

// REQUIRES: llvm-22
