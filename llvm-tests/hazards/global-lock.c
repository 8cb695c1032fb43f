// The lock is a global, so only GlobalsAA says that its helpers leave `totals` alone. In the second
// build it knows that only at the link.
// RUN: %clang -O2 -DHELPER=static %s -pthread -o %t && %t | FileCheck %s
// RUN: %clang -O2 -DHELPER= -flto=full -fuse-ld=lld %load_in_lld %s -pthread -o %t && %t | FileCheck %s
// CHECK: {{^}}9900{{$}}

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static long totals[8];
static atomic_int turn;

__attribute__((noinline)) HELPER void wait_for(int who) {
  while (atomic_load(&turn) != who) {}
}
__attribute__((noinline)) HELPER void hand_to(int who) { atomic_store(&turn, who); }

__attribute__((noinline)) void work(int me, long slot, int *out, size_t size, size_t width, long rounds) {
  wait_for(me);
  for (long round = 0; round < rounds; round++) {
    for (size_t i = 0; i < width; i++) {
      if (i >= size) abort();
      out[i] += round;
    }
    totals[slot] += round;
    hand_to(!me);
    wait_for(me);
  }
  hand_to(!me);
}

volatile long slot = 3, rounds = 100, size = 64;
int rows[2][64];

void *second(void *unused) {
  work(1, slot, rows[1], size, size, rounds);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, second, 0);
  work(0, slot, rows[0], size, size, rounds);
  pthread_join(thread, 0);
  printf("%ld\n", totals[slot]);
}
