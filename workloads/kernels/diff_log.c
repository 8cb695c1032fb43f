/* Central difference of a logarithm (distance 2), restrict. Needs -fno-math-
 * errno for log to be pure. */
#include "harness.h"

KERNEL void kernel(double *restrict out, const double *restrict a, long n) {
  for (long i = 1; i < n - 1; i++)
    out[i] = 0.5 * (log(a[i + 1]) - log(a[i - 1]));
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(2)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
