/* Loop with an if, restrict: exp(a[i + 1]) is always computed, exp(a[i])
 * only on one side of the branch. Needs -fno-math-errno.
 *
 * Bit-identical twin with the reuse written out. The unconditional exp feeds
 * the conditional one of the next iteration. */
#include "../harness.h"

KERNEL void kernel(double *restrict out, const double *restrict a, long n) {
  if (n < 2)
    return;
  double prev = a[0], prev_exp = exp(prev);
  for (long i = 0; i < n - 1; i++) {
    double cur = a[i + 1], cur_exp = exp(cur), weight = cur_exp;
    if (cur > prev)
      weight -= prev_exp;
    out[i] = weight;
    prev = cur;
    prev_exp = cur_exp;
  }
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 12000); }
