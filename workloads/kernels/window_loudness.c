/* A weighted window of nine over a curve with two branches, restrict. LLVM
 * leaves the inner loop rolled. -DAFTER gives the ideal form. */
#include "harness.h"

enum { TAPS = 9 };

static inline double loudness(double x) {
  double level = x * x / (1 + x * x), knee = (level - 0.25) * (level + 0.5);
  if (x > 0.25)
    level = log(1 + 9 * level) / (2 + knee * knee);
  else
    level = level * (3 - 2 * level) / (1 + knee * knee);
  return level * (1 + level * (0.5 + level * (0.25 + level * 0.125)));
}

KERNEL void kernel(double *restrict out, const double *restrict a,
                   const double *restrict weights, long n) {
#ifndef AFTER
  for (long i = 0; i <= n - TAPS; i++) {
    double sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += weights[k] * loudness(a[i + k]);
    out[i] = sum;
  }
#else
  if (n < TAPS)
    return;
  double window[TAPS];
  for (int k = 1; k < TAPS; k++)
    window[k] = loudness(a[k - 1]);
  for (long i = 0; i <= n - TAPS; i++) {
    double sum = 0, newest = loudness(a[i + TAPS - 1]);
    _Pragma("GCC unroll 9") for (int k = 0; k < TAPS; k++) {
      window[k] = k + 1 < TAPS ? window[k + 1] : newest;
      sum += weights[k] * window[k];
    }
    out[i] = sum;
  }
#endif
}

enum { N = 512 };
static double input[N] ALIGNED, output[N] ALIGNED, taps[TAPS];

void bench_setup(void) {
  FILL(input, random_real(0));
  FILL(taps, random_real(0));
}

void bench_run(void) { kernel(output, input, taps, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
