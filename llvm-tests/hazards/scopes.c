// DEFINE: %{forced} = env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>'
// RUN: %{forced} %clang -O2 -flto=full -fuse-ld=lld %load_in_lld %s %S/Inputs/scopes-main.c -o %t && %t | FileCheck %s
// RUN: %{forced} %clang -O2 -flto=thin -fuse-ld=lld %load_in_lld %s %S/Inputs/scopes-main.c -o %t && %t | FileCheck %s
// The output is optimised again, without the plugin.
// RUN: %{forced} %clang -O2 -c -emit-llvm %s -o %t.a.bc -Rpass=ssa-guard 2>&1 | FileCheck %s --check-prefix=GUARDED
// RUN: clang -O2 -c -emit-llvm %S/Inputs/scopes-main.c -o %t.b.bc
// RUN: llvm-link %t.a.bc %t.b.bc | opt -passes='internalize,default<O2>' -internalize-public-api-list=main | lli | FileCheck %s
// CHECK: {{^}}13107{{$}}
// GUARDED: kept 3 values

/* `patch` is apart from the row that its trip reads, and is the row of the next trip.
 * Linked with scopes-main.c under full LTO, the width is known and the inner loop goes.
 */
typedef struct { unsigned long gain, bias, mask; } Settings;

unsigned long step_rows(unsigned long *row, unsigned long *patch, Settings *settings, long height, long width) {
  unsigned long sum = 0;
  for (long r = 0; r < height; r++, row += 4, patch += 4) {
    row[4] = r;
    for (long i = 0; i < width; i++) {
      sum = (sum * settings->gain + settings->bias + row[i]) & settings->mask;
      patch[width - 1 - i] = sum;
    }
  }
  return sum;
}
