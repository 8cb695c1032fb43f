/* Upwind finite-volume step with a Buckley-Leverett flux, no restrict. Each
 * flux, which contains a division, is computed twice.
 *
 * Bit-identical twin with the reuse written out. One flux per iteration, behind
 * a run- time alias check. */
#include "../harness.h"

static inline float flux(float u) {
  float water = u * u, oil = (1 - u) * (1 - u);
  return water / (water + 0.5f * oil);
}

KERNEL void kernel(float *out, const float *u, long n) {
  if (n < 2)
    return;
  if (!disjoint(out, n * sizeof *out, u, n * sizeof *u)) {
    for (long i = 1; i < n; i++)
      out[i] = u[i] - 0.4f * (flux(u[i]) - flux(u[i - 1]));
    return;
  }
  float prev = flux(u[0]);
  for (long i = 1; i < n; i++) {
    float cur = flux(u[i]);
    out[i] = u[i] - 0.4f * (cur - prev);
    prev = cur;
  }
}

enum { N = 3072 };
static float input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 50000); }
