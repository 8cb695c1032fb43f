/* Loop with an if, restrict: exp(a[i + 1]) is always computed, exp(a[i])
 * only on one side of the branch. Needs -fno-math-errno. */
#include "harness.h"

KERNEL void kernel(double *restrict out, const double *restrict a, long n) {
  for (long i = 0; i < n - 1; i++) {
    double weight = exp(a[i + 1]);
    if (a[i + 1] > a[i])
      weight -= exp(a[i]);
    out[i] = weight;
  }
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 12000); }
