/* A sweep from the last element to the first, restrict. Each quotient is
 * computed twice, at a negative stride. */
#include "harness.h"

KERNEL void kernel(double *restrict out, const double *restrict mass,
                   const double *restrict volume, long n) {
  for (long i = n - 1; i > 0; i--)
    out[i] = mass[i] / volume[i] - mass[i - 1] / volume[i - 1];
}

enum { N = 1200 };
static double masses[N] ALIGNED, volumes[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) {
  FILL(masses, random_real(0));
  FILL(volumes, random_real(1));
}

void bench_run(void) { kernel(output, masses, volumes, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 30000); }
