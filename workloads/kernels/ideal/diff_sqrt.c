/* Forward difference of a square root, restrict. Each root is computed
 * twice.
 *
 * Bit-identical twin with the reuse written out. One square root per iteration.
 */
#include "../harness.h"

KERNEL void kernel(double *restrict out, const double *restrict a, long n) {
  if (n < 2)
    return;
  double prev = sqrt(a[0]);
  for (long i = 0; i < n - 1; i++) {
    double cur = sqrt(a[i + 1]);
    out[i] = cur - prev;
    prev = cur;
  }
}

enum { N = 1800 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(1)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 18000); }
