/* LLVM's own fault, without the plugin: at -O2, `dse` drops the first store, and this prints 0. */
#include <setjmp.h>
#include <stdio.h>

static jmp_buf way_out;
static int value;

__attribute__((noinline)) _Noreturn void fail(void) { longjmp(way_out, 1); }

__attribute__((noinline)) void set(int *restrict place, int is_bad) {
  *place = 1;
  if (is_bad)
    fail();
  *place = 2;
}

int main(int count, char **arguments) {
  if (!setjmp(way_out))
    set(&value, count);
  printf("%d\n", value);
}
