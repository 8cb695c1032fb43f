// No logarithm is taken, so errno stays 0. One test becomes that of an integer, and one is carried.
// REQUIRES: x86-64
// RUN: %clang -O2 %s -lm -o %t && %t | FileCheck %s
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>,ssa-reuse<force>' %clang -O2 %s -lm -o %t && %t | FileCheck %s
// CHECK: {{^}}0{{$}}

#include <errno.h>
#include <math.h>
#include <stdio.h>

#define WIDE __attribute__((noinline, target("avx2")))

typedef struct {
  int *values, length;
} Vector;

static double x_log_x(double x) { return x > 0 ? x * log(x) : 0; }

WIDE void of_counts(Vector *out, const int *counts) {
  for (int i = 0; i < out->length; i++) out->values[i] = x_log_x(counts[i]) / 3;
}

WIDE void of_delayed(double *restrict out, double *restrict line, const double *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    line[i + 3] = in[i] / 3;
    out[i] = (line[i + 3] > 0 ? 1.5 : 2.5) + x_log_x(line[i]);
  }
}

int counts[300], values[300];
double in[300], out[300], line[300];
volatile int count = 256;

int main(void) {
  if (!__builtin_cpu_supports("avx2")) return !puts("0");
  errno = 0;
  of_counts(&(Vector){values, count}, counts);
  of_delayed(out, line, in, count);
  printf("%d\n", errno);
}
