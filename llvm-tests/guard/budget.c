// Of many loops that gain alike, only some are copied. One that gains much more still is.
// RUN: %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard \
// RUN:   -Rpass-missed=ssa-guard -c %s -o %t.o 2>&1 | FileCheck %s

struct Buffer {
  unsigned char *bytes;
  unsigned long length;
};

#define APPEND(name)                                                           \
  void name(struct Buffer *out, unsigned char *in, long n) {                   \
    for (long i = 0; i < n; i++)                                               \
      out->bytes[out->length++] = in[i];                                       \
  }

// CHECK: budget.c:[[@LINE+1]]:{{.*}} kept 2 values
APPEND(first)
APPEND(a) APPEND(b) APPEND(c) APPEND(d) APPEND(e) APPEND(f) APPEND(g) APPEND(h)
// CHECK: budget.c:[[@LINE+1]]:{{.*}} the budget for code goes to better loops
APPEND(last)

void rows(struct Buffer *out, unsigned char *in, long height, long width) {
  // CHECK: budget.c:[[@LINE+1]]:{{.*}} kept 2 values
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out->bytes[out->length++] = in[x];
}
