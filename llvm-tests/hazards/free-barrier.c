// What stands before a loop with alias scopes makes no instruction and no call, on any target.
// DEFINE: %{check} = -O2 -S -o - -Rpass=ssa-guard -fno-caret-diagnostics %s 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not='{{__sync|lwsync|mfence|dmb|atomics}}'
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang --target=armv5te-none-eabi %{check}
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang --target=wasm32 %{check}
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang --target=powerpc64le-linux-gnu %{check}
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-guard<force>' %clang --target=x86_64-linux-gnu %{check}
// CHECK: kept 3 values

typedef unsigned long Word;
typedef struct {
  Word gain, bias, mask;
} Settings;

Word step_rows(Word *row, Word *patch, Settings *settings, long height, long width) {
  Word sum = 0;
  for (long r = 0; r < height; r++, row += 4, patch += 4) {
    row[4] = r;
    for (long i = 0; i < width; i++)
      patch[width - 1 - i] = sum = (sum * settings->gain + settings->bias + row[i]) & settings->mask;
  }
  return sum;
}
