/* A difference of speeds that are zero without a head, restrict. With
 * -fno-math-errno the vectoriser takes the loop with its branches. -DAFTER
 * gives the ideal form. */
#include "harness.h"

static inline float speed(float head) {
  return head > 0 ? sqrtf(head) / (1 + head) : 0;
}

KERNEL void kernel(float *restrict out, const float *restrict a, long n) {
#ifndef AFTER
  for (long i = 0; i < n - 1; i++)
    out[i] = speed(a[i + 1]) - speed(a[i]);
#else
  if (n < 2)
    return;
  float before = speed(a[0]);
  for (long i = 0; i < n - 1; i++) {
    float after = speed(a[i + 1]);
    out[i] = after - before;
    before = after;
  }
#endif
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(-0.2)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
