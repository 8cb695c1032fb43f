// Only the check, which can be proved, keeps LLVM from hoisting the call.
// RUN: %clang -O2 %s -lm -o %t && %t | FileCheck %s
// CHECK: the modes differ

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#pragma STDC FENV_ACCESS ON

__attribute__((noinline)) void fill(double *out, size_t size, size_t low, size_t high, double x) {
  if (high >= size) return;
  for (size_t i = low, j = high; i < j; i++, j--) {
    if (i >= size) abort();
    out[i] = cbrt(x);
    fesetround(i & 1 ? FE_UPWARD : FE_DOWNWARD);
  }
  fesetround(FE_TONEAREST);
}

double out[100];
volatile size_t size = 100;
volatile double two = 2;

int main(void) {
  fill(out, size, size - 100, size - 1, two);
  if (out[1] != out[2]) puts("the modes differ");
}
