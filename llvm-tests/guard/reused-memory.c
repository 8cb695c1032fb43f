// Memory may change its type from one store to the next, and an object may have a protected page.
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang -O2 -Rpass=ssa-guard %s -o %t 2>&1 | FileCheck %s --check-prefix=GUARD
// RUN: %t | FileCheck %s
// GUARD-COUNT-3: remark: kept

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline)) void

KERNEL float_last(int *best, float *scratch, const int *in, int *log, int n) {
  for (int i = 0; i < n; i++)
    if (*best < in[i])
      *best = in[i], log[i] = i, scratch[i] = 1.5f;
}

KERNEL same_int_last(int *best, float *scratch, const int *in, int *log, int n) {
  for (int i = 0; i < n; i++)
    if (*best <= in[i])
      scratch[i] = 1.5f, *best = in[i], log[i] = i;
}

KERNEL first_field_unread(int *fields, int *out, const int *in, int n) {
  for (int i = 0; i < n; i++) {
    int sum = in[i] + fields[4];
    if (in[i] < 0)
      sum += fields[0];
    out[i] = sum;
  }
}

int rising[100] = {[99] = 5}, falling[100] = {5}, out[100];

int main(void) {
  void *memory = calloc(100, sizeof(int));
  float_last((int *)memory + 99, memory, rising, out, 100);
  // CHECK: 1.5
  printf("%g\n", ((volatile float *)memory)[99]);

  *(int *)memory = 5;
  same_int_last(memory, memory, falling, out, 100);
  // CHECK-NEXT: {{^5$}}
  printf("%d\n", *(volatile int *)memory);

  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(0, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, page, PROT_NONE);
  first_field_unread((int *)(pages + page) - 4, out, rising, 100);
  // CHECK-NEXT: {{^5$}}
  printf("%d\n", out[99]);
}
