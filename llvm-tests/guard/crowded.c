// Hoisting loads pays in a loop by itself, but not where the loop round it needs the registers.
// RUN: %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard \
// RUN:   -Rpass-missed=ssa-guard -c %s -o %t.o 2>&1 | FileCheck %s

struct Window {
  unsigned char *bytes;
  unsigned salt;
};
long next_length(void);

#define INSERT(n)                                                              \
  for (long i = 0; i < n; i++) {                                               \
    hash = (hash << 5 ^ in[i]) * 31 + window->salt;                            \
    window->bytes[(unsigned char)hash] = in[i];                                \
  }

unsigned alone(struct Window *window, unsigned char *in, long n, unsigned hash) {
  // CHECK: crowded.c:[[@LINE+1]]:{{.*}} kept 2 locations in registers
  INSERT(n)
  return hash;
}

unsigned surrounded(struct Window *window, unsigned char *in, unsigned hash) {
  for (long n; (n = next_length());)
    // CHECK: crowded.c:[[@LINE+1]]:{{.*}} it would not pay
    INSERT(n)
  return hash;
}
