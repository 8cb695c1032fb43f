/* The change of entropy from bin to bin, restrict. Each logarithm is computed
 * twice, and only for a bin that is not empty. -DAFTER gives the ideal form. */
#include "harness.h"

static inline double entropy(double p) { return p > 0 ? -p * log(p) : 0; }

KERNEL void kernel(double *restrict out, const double *restrict p, long n) {
#ifndef AFTER
  for (long i = 0; i < n - 1; i++)
    out[i] = entropy(p[i + 1]) - entropy(p[i]);
#else
  if (n < 2)
    return;
  double before = entropy(p[0]);
  for (long i = 0; i < n - 1; i++) {
    double after = entropy(p[i + 1]);
    out[i] = after - before;
    before = after;
  }
#endif
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_u32() % 5 ? random_real(0) : 0); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
