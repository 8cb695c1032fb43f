// A false claim traps with its line. Here the program lies to the compiler, and prints the right
// result all the same.
// REQUIRES: x86-64
// RUN: %clang -O2 %s -o %t && %t | FileCheck %s --check-prefix=RIGHT
// RUN: env SSA_CHECK=1 %clang -O2 -gline-tables-only %s -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s
// The checker needs no library.
// RUN: env SSA_CHECK=1 %clang -O2 -c %s -o %t.o && llvm-nm -u %t.o | FileCheck %s --check-prefix=NEEDS --implicit-check-not=U
// RIGHT: {{^}}7{{$}}
// NEEDS: U printf

int printf(const char *, ...);

typedef struct {
  long gain, bias;
} Settings;

// The store through `wrong` has another type, so it is believed to leave `bias` alone.
__attribute__((noinline)) void scale(char *out, const Settings *settings, float *wrong, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK: messages.c:[[#@LINE+1]]: libssa: ssa-guard wrongly claims, in scale, that this load gives the value that is in a register
    out[i] = settings->gain * i + (char)settings->bias;
    wrong[i] = 1;
  }
}

int main(int argc, char **argv) {
  static char out[100];
  static Settings memory[30] = {{0, 7}};
  Settings *volatile settings = memory;
  scale(out, settings, (float *)&settings->bias + 1, 99 + argc);
  printf("%d\n", out[99]);
}
