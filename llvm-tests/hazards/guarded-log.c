// REQUIRES: x86-64
// RUN: %clang -O2 %s -lm -o %t && %t | FileCheck %s
// CHECK: {{^}}0{{$}}

/* No logarithm is taken, so errno stays 0. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#define SAFE_LOG(x) ((x) > 0 ? log(x) : 0)

__attribute__((noinline, target("avx2"))) void ratios(double *out, const double *in, long n, long stride) {
  for (long i = 0; i < n; i++) out[i * stride] = SAFE_LOG(in[(i + 2) * stride]) - SAFE_LOG(in[i * stride]);
}

double in[70], out[70];
volatile long count = 1, stride = 1;

int main(void) {
  if (!__builtin_cpu_supports("avx2")) return !puts("0");
  errno = 0;
  ratios(out, in, count, stride);
  printf("%d\n", errno);
}
