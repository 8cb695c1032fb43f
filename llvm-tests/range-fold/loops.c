// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='mem2reg,ssa-range-fold,simplifycfg' -S %t.ll | FileCheck %s --check-prefixes=CHECK,OURS
// RUN: %opt -passes='mem2reg,ssa-essa,ssa-range-fold,simplifycfg' -S %t.ll | FileCheck %s --check-prefixes=CHECK,OURS
// RUN: %opt -passes='mem2reg,sccp,correlated-propagation,simplifycfg' -S %t.ll | FileCheck %s --check-prefixes=CHECK,PEERS

void fail(void);
int next(void);

// CHECK-LABEL: @upward(
// OURS-NOT: call void @fail
// PEERS: call void @fail
void upward(int n) {
  for (int i = 0; i < n; i++)
    if ((unsigned long)i >= (unsigned long)n)
      fail();
}

// CHECK-LABEL: @downward(
// OURS-NOT: call void @fail
// PEERS: call void @fail
void downward(unsigned n) {
  for (unsigned i = n; i > 0; i--)
    if (i - 1 >= n)
      fail();
}

// CHECK-LABEL: @triangle(
// OURS-NOT: call void @fail
// PEERS: call void @fail
void triangle(int n) {
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j <= i; j++)
      if (j < 0 || j + 1 >= n)
        fail();
}

// CHECK-LABEL: @ring(
// OURS-NOT: call void @fail
// PEERS: call void @fail
void ring(void) {
  for (int at = 0; next();) {
    if (at > 99)
      fail();
    if (++at == 100)
      at = 0;
  }
}

// CHECK-LABEL: @checked_sum(
// OURS-NOT: with.overflow
// OURS: add nsw i32
// OURS-NOT: call void @fail
void checked_sum(int n) {
  for (int i = 0; i < n;)
    if (__builtin_add_overflow(i, 1, &i))
      fail();
}

// The bound of an earlier trip says nothing about this one's.
// CHECK-LABEL: @moving_bound(
// CHECK: call void @fail
void moving_bound(void) {
  for (unsigned i = 0;;) {
    unsigned n = next();
    if (i > n)
      fail();
    if (i < n)
      i++;
    else
      i = n;
  }
}

// CHECK-LABEL: @wraps(
// CHECK: call void @fail
void wraps(unsigned i, unsigned n) {
  if (i < n && i - 1 >= n)
    fail();
}

// CHECK-LABEL: @other_sign(
// CHECK: call void @fail
void other_sign(int i, int n) {
  if (i < n && (unsigned)i >= (unsigned)n)
    fail();
}

// CHECK-LABEL: @equal_pointers(
// OURS: load i32, ptr %0
int equal_pointers(int *p, int *q) { return p == q ? *p : 0; }
