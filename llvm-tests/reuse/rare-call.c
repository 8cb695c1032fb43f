// A call under a condition is carried only while it runs, and the results are the same throughout.
// RUN: %clang -O2 -Rpass=ssa-reuse %s -lm -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
// RUN: env SSA_CHECK=1 %clang -O2 %s -lm -o %t && %t | FileCheck %s
// RUN: %clang -O2 -S -emit-llvm -fno-discard-value-names %s -o - | FileCheck %s --check-prefix=IR
// REMARK: reused exp from the trip before
// IR: %patience = phi i32
// CHECK: {{^}}0 differ

#include <math.h>
#include <stdio.h>

static double decay(double x) { return x < 0 ? exp(x) : 0; }

__attribute__((noinline)) void add_pairs(double *out, const double *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = decay(in[i + 1]) + decay(in[i]);
}

int main(void) {
  static double in[201], out[200];
  int wrong = 0;
  for (int pause = 1; pause < 40; pause++) {
    for (int i = 0; i <= 200; i++)
      in[i] = i % (pause + 3) < pause ? i : -i / 50.0;
    add_pairs(out, in, 200);
    for (volatile int i = 0; i < 200; i++)
      wrong += out[i] != decay(in[i + 1]) + decay(in[i]);
  }
  printf("%d differ\n", wrong);
}
