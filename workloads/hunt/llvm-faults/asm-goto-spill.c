// LLVM's own fault, without the plugin, on x86-64: this prints 17 at -O0, and
// something else at -O2. The output of the asm goto is spilled only on the path
// that falls through.
#include <stdio.h>

#define CLOBBER_ALL                                                            \
  __asm__ volatile("" ::: "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp",     \
                   "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15")

__attribute__((noinline)) int sum(int jumps, int x, int trips) {
  int total = 0;
  for (int i = 0; i < trips; i++, x++) {
    int out;
    __asm__ goto("leal 7(%2), %0; testl %1, %1; jnz %l3"
                 : "=&r"(out)
                 : "r"(jumps), "r"(x)
                 : "cc"
                 : join);
    CLOBBER_ALL;
    if (x == 3)
      CLOBBER_ALL;
  join:
    CLOBBER_ALL;
    total += out;
  }
  return total;
}

int main(void) {
  volatile int one = 1, two = 2;
  printf("%d\n", sum(one, one, two));
}
