/* 1-D three-point smoothing, restrict. Only loads repeat (distances 1 and
 * 2). */
#include "harness.h"

KERNEL void kernel(float *restrict out, const float *restrict a, long n) {
  for (long i = 1; i < n - 1; i++)
    out[i] = (a[i - 1] + a[i] + a[i + 1]) * (1.0f / 3);
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 140000); }
