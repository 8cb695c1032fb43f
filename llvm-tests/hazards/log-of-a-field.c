// The store between the test and the call hides from LLVM that both read one value.
// RUN: %clang -O2 %s -lm -o %t && %t | FileCheck %s
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang -O2 %s -lm -o %t && %t | FileCheck %s
// CHECK: {{^}}0{{$}}

#include <errno.h>
#include <math.h>
#include <stdio.h>

typedef struct {
  double scale;
  long gain, bias;
} Settings;

__attribute__((noinline)) void fill(const Settings *settings, char *marks, double *out, long n) {
  for (long i = 0; i < n; i++) {
    out[i] = settings->gain * i + settings->bias;
    if (settings->scale > 0) {
      marks[i] = 1;
      out[i] += log(settings->scale);
    }
  }
}

Settings settings;
char marks[100];
double out[100];
volatile long count = 100;

int main(void) {
  errno = 0;
  fill(&settings, marks, out, count);
  printf("%d\n", errno);
}
