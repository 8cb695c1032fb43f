// A repeated value may be undefined, and then need not be the same twice.
// RUN: env SSA_CHECK=1 %clang -O2 -Rpass=ssa-reuse %s -lm -o %t 2>&1 | FileCheck %s
// RUN: %t
// CHECK: checks {{[0-9]+}} claims

#include <math.h>

typedef struct {
  int is_set;
  double value;
} Optional;

static Optional root(double x) {
  Optional result;
  if ((result.is_set = x > 1)) result.value = cbrt(1000 / x);
  return result;
}

__attribute__((noinline)) void ends(Optional *restrict low, Optional *restrict high, const double *in, long n) {
  for (long i = 0; i < n; i++) high[i] = root(in[i + 1]), low[i] = root(in[i]);
}

Optional low[300], high[300];
double in[300];
volatile long count = 200;

int main(void) {
  for (int i = 0; i < 300; i++) in[i] = i % 4;
  ends(low, high, in, count);
  return !low[2].is_set;
}
