/* Central difference of a logarithm (distance 2), restrict. Needs -fno-math-
 * errno for log to be pure.
 *
 * Bit-identical twin with the reuse written out. One log per iteration. The
 * prologue evaluates log(a[1]), which the original does only if it runs twice;
 * that is safe because log is pure and a[0] and a[2] are both read. */
#include "../harness.h"

KERNEL void kernel(double *restrict out, const double *restrict a, long n) {
  if (n < 3)
    return;
  double back2 = log(a[0]), back1 = log(a[1]);
  for (long i = 1; i < n - 1; i++) {
    double cur = log(a[i + 1]);
    out[i] = 0.5 * (cur - back2);
    back2 = back1;
    back1 = cur;
  }
}

enum { N = 1024 };
static double input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(2)); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
