// RUN: %clang -O2 %s -lm -o %t && %t | FileCheck %s
// CHECK: {{^}}1000{{$}}

/* The same call under two rounding modes is two values. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#pragma STDC FENV_ACCESS ON

enum { N = 1000 };

__attribute__((noinline)) void widths(double *restrict out, const double *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    fesetround(FE_UPWARD);
    double high = cbrt(in[i + 1]);
    fesetround(FE_DOWNWARD);
    double low = cbrt(in[i]);
    out[i] = high - low;
  }
  fesetround(FE_TONEAREST);
}

int main(void) {
  static double in[N + 1], out[N];
  for (int i = 0; i <= N; i++) in[i] = 2.0;
  widths(out, in, N);
  int nonzero = 0;
  for (int i = 0; i < N; i++) nonzero += out[i] != 0;
  printf("%d\n", nonzero);
}
