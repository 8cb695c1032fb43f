// Cursors that move in turns count a loop by their distance, so its checks can go.
// RUN: env SSA_BEFORE_VECTORIZE='print<ssa-guards;no-runs>' %clang --target=x86_64-linux-gnu -O2 \
// RUN:   -fno-discard-value-names -c %s -o /dev/null 2>&1 | FileCheck %s

void fail(long) __attribute__((noreturn));
#define AT(i) (*((unsigned long)(i) < size ? items + (i) : (fail(i), items)))
#define SWAP(i, j) { int first = AT(i); AT(i) = AT(j); AT(j) = first; }

// CHECK-LABEL: @partition:
// CHECK-NOT:   stays
// CHECK:       test: {{.*%high.*}} >= 0
// CHECK:       decision: guard; dropped 3 checks
long partition(int *items, unsigned long size, long low, long high, int pivot) {
  for (long at = low; at < high;) {
    if (AT(at) < pivot) {
      SWAP(low, at);
      low++, at++;
    } else if (AT(at) > pivot) {
      high--;
      SWAP(high, at);
    } else
      at++;
  }
  return low;
}

// One way through the trip moves neither.
// CHECK-LABEL: @may_stand_still:
// CHECK-NOT:   assume
long may_stand_still(int *items, unsigned long size, long at, long high, int pivot) {
  while (at < high) {
    if (AT(at) < pivot)
      items[at++] = 0;
    else if (AT(at) > pivot + 9) {
      high--;
      SWAP(high, at);
    } else
      items[at]--;
  }
  return at;
}
