/* Eight-tap FIR filter, restrict. Only loads repeat (distances 1 to 7). */
#include "harness.h"

KERNEL void kernel(float *restrict y, const float *restrict x,
                   const float *restrict c, long n) {
  for (long i = 0; i < n - 7; i++)
    y[i] = c[0] * x[i] + c[1] * x[i + 1] + c[2] * x[i + 2] + c[3] * x[i + 3] +
           c[4] * x[i + 4] + c[5] * x[i + 5] + c[6] * x[i + 6] +
           c[7] * x[i + 7];
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED, taps[8];

void bench_setup(void) {
  FILL(input, random_real(-0.5));
  FILL(taps, random_real(0));
}

void bench_run(void) { kernel(output, input, taps, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 44000); }
