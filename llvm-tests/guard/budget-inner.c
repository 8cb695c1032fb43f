// Where a nest is too large to copy, the loop inside gets its turn, on what is
// left of the function's budget.
// REQUIRES: llvm-22
// RUN: %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard \
// RUN:   -Rpass-missed=ssa-guard -c %s -o %t.o 2>&1 | FileCheck %s

struct Buffer {
  char *bytes;
  unsigned long length;
  unsigned key;
};

#define TEN(code) code code code code code code code code code code
#define ROW for (long x = 0; x < width; x++) out->bytes[out->length++] = in[x];
#define RARE_AND_LARGE                                                         \
  if (__builtin_expect(in[y] == 7, 0)) {                                       \
    unsigned key = out->key;                                                   \
    TEN(TEN(key = (key ^ key >> 5) * 77; key = (key ^ key >> 3) * 5;))         \
    out->key = key;                                                            \
  }

void flush(void);
#define ROWS for (long y = 0; y < height; y++) { out->length = y; ROW flush(); }

// With this the module's budget is not the one that runs out.
volatile int sink;
void ballast(void) { TEN(TEN(TEN(TEN(sink++; sink++;)))) }

void among_few(struct Buffer *out, char *in, long height, long width) {
  ROWS ROWS ROWS ROWS ROWS ROWS
  // CHECK-DAG: budget-inner.c:[[@LINE+1]]:{{.*}} the budget for code
  for (long y = 0; y < height; y++) {
    out->length = y;
    // CHECK-DAG: budget-inner.c:[[@LINE+1]]:{{.*}} kept 2 values
    ROW
    RARE_AND_LARGE
  }
}

void among_many(struct Buffer *out, char *in, long height, long width) {
  TEN(ROWS ROWS ROWS)
  for (long y = 0; y < height; y++) {
    out->length = y;
    // CHECK-DAG: budget-inner.c:[[@LINE+1]]:{{.*}} the budget for code
    ROW
    RARE_AND_LARGE
  }
}
