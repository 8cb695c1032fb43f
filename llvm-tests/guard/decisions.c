// What the pass does at its place in clang's pipeline, and what it says.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -fno-caret-diagnostics \
// DEFINE:   -Rpass='ssa-guard|loop-vectorize' -Rpass-missed=ssa-guard -c %s -o %t.o
// RUN: %{compile} -O2 2>&1 | FileCheck %s
// RUN: %{compile} -O3 2>&1 | FileCheck %s
// RUN: %{compile} -O1 2>&1 | not grep ssa-guard
// RUN: %{compile} -Os 2>&1 | not grep 'remark: kept'
// RUN: %{compile} -O2 -fsanitize=address 2>&1 | not grep 'remark: kept'

struct Writer {
  char *bytes;
  long length;
};
_Noreturn void fail(void);
void touch(void);

void append(struct Writer *out, const char *in, long n) {
  // CHECK: decisions.c:[[@LINE+2]]:{{.*}} kept 2 locations in registers (1 written) behind {{[0-9]+}} tests
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i] + 1;
}

void whole_nest(int *sums, const int *a, long rows, long columns) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} kept 1 location in registers (1 written)
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++)
      sums[i] += a[i * columns + j];
}

void checked(int *a, unsigned long length, unsigned long n) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} dropped 1 check behind
  for (unsigned long i = 0; i < n; i++) {
    if (3 * i >= length)
      fail();
    a[3 * i] = 0;
  }
}

void scattered(int *a, unsigned long length, const unsigned long *at, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} this check stays in the loop
    if (at[i] >= length)
      fail();
    a[at[i]] = 0;
  }
}

void calls(int *total, const int *a, long n) {
  for (long i = 0; i < n; i++) {
    *total += a[i];
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} 1 location left in memory: this may write anywhere
    touch();
  }
}
