/* Third-order IIR (causal half of a recursive Gaussian), no restrict. Stores
 * are reloaded at distances 1, 2 and 3. */
#include "harness.h"

KERNEL void kernel(float *y, const float *x, long n) {
  for (long i = 3; i < n; i++)
    y[i] = 0.2f * x[i] + 0.1f * y[i - 3] - 0.6f * y[i - 2] + 1.3f * y[i - 1];
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
