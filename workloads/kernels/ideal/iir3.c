/* Third-order IIR (causal half of a recursive Gaussian), no restrict. Stores
 * are reloaded at distances 1, 2 and 3.
 *
 * Bit-identical twin with the reuse written out. Three outputs are carried. No
 * alias check is needed: y is the only array written and x is still loaded
 * where it was. */
#include "../harness.h"

KERNEL void kernel(float *y, const float *x, long n) {
  if (n < 4)
    return;
  float y3 = y[0], y2 = y[1], y1 = y[2];
  for (long i = 3; i < n; i++) {
    float cur = 0.2f * x[i] + 0.1f * y3 - 0.6f * y2 + 1.3f * y1;
    y[i] = cur;
    y3 = y2, y2 = y1, y1 = cur;
  }
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
