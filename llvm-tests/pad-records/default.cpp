// The default pipeline orders the phis of the handler so that LLVM alone would lose a copy.
// RUN: %clang --driver-mode=g++ -O2 -g %s -o %t && %t | FileCheck %s
// CHECK:      7
// CHECK-NEXT: {{^}}42{{$}}

#include <cstdio>
__attribute__((noinline)) void throw_if(bool b) { if (b) throw 0; }
volatile bool never;
__attribute__((noinline)) int retry(int current, int previous) {
  for (;;) {
    int next = 1, failed = current;
    try {
      throw_if(current == 42);
      next = 2; failed = 3;
      throw_if(never);
      return previous;
    } catch (...) {}
    printf("%d\n", previous);
    current = next; previous = failed;
  }
}
volatile int a = 42, b = 7;
int main() { printf("%d\n", retry(a, b)); }
