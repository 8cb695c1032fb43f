// RUN: %clang -O2 -fopenmp-simd -Werror -Rpass-missed='ssa-(guard|reuse)' -c %s -o %t 2>&1 | FileCheck %s
// RUN: %clang -O2 -fopenmp-simd -Werror -Rpass='ssa-(guard|reuse)|loop-(vectorize|unroll)' -c %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DONE --implicit-check-not=remark:
// REQUIRES: x86-64, llvm-22

typedef struct {
  char *bytes;
  long length;
} Buffer;

// CHECK: loop not studied: a pragma says what to do with it
// DONE: pragmas.c:[[#@LINE+3]]:{{.*}} remark: unrolled loop
void append(Buffer *out, const char *text, long n) {
#pragma unroll
  for (long i = 0; i < n; i++) out->bytes[out->length++] = text[i];
}

// CHECK: loop not studied: a pragma says what to do with it
// DONE: pragmas.c:[[#@LINE+2]]:{{.*}} remark: vectorized loop
void quotients(int *out, const int *in, long n, int top) {
#pragma omp simd
  for (long i = 0; i < n; i++) out[i] = (in[i + 1] ? top / in[i + 1] : 0) + (in[i] ? top / in[i] : 0);
}

// What a pragma forbids is done to no copy.
// DONE: remark: kept 3 values
void scale(Buffer *out, const char *text, const char *gain, long n) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (long i = 0; i < n; i++) out->bytes[out->length++] = text[i] * *gain;
}

// DONE: remark: reused sqrt from 2 trips before{{.*}} peeled trips
double sqrt(double);
void roots(double *restrict out, const double *in, long n) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (long i = 0; i < n; i++) out[i] = sqrt(in[i + 2]) - sqrt(in[i]);
}
