/* The second difference of a function that is not inlined, no restrict. Only
 * its const attribute says that the three calls are alike. */
#include "harness.h"

KERNEL __attribute__((const)) double potential(double r) {
  double inverse6 = 1 / (r * r * r * r * r * r);
  return 4 * inverse6 * (inverse6 - 1);
}

KERNEL void kernel(double *out, const double *r, long n) {
  for (long i = 1; i < n - 1; i++)
    out[i] = potential(r[i - 1]) - 2 * potential(r[i]) + potential(r[i + 1]);
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(1)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
