/* The flow between wet cells, no restrict. The depth of a dry cell is never
 * loaded, and each power is computed twice. -DAFTER gives the ideal form. */
#include "harness.h"

static inline double discharge(double depth) { return pow(depth, 5.0 / 3); }

KERNEL void kernel(double *out, const double *depth, const uint8_t *is_wet,
                   long n) {
#ifndef AFTER
  for (long i = 0; i < n - 1; i++) {
    double flow = 0;
    if (is_wet[i])
      flow += discharge(depth[i]);
    if (is_wet[i + 1])
      flow -= discharge(depth[i + 1]);
    out[i] = flow;
  }
#else
  if (n < 2)
    return;
  int was_wet = is_wet[0];
  double before = was_wet ? discharge(depth[0]) : 0;
  for (long i = 0; i < n - 1; i++) {
    double flow = 0;
    if (was_wet)
      flow += before;
    if ((was_wet = is_wet[i + 1]))
      flow -= before = discharge(depth[i + 1]);
    out[i] = flow;
  }
#endif
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;
static uint8_t mask[N];

void bench_setup(void) {
  FILL(input, random_real(1));
  FILL(mask, random_u32() % 5 > 0);
}

void bench_run(void) { kernel(output, input, mask, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
