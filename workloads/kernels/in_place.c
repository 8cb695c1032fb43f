/* Prices become log returns in place. Each element is overwritten after its
 * second use. Needs -fno-math-errno. */
#include "harness.h"

KERNEL void kernel(double *price, long n) {
  for (long i = 0; i < n - 1; i++)
    price[i] = log(price[i + 1]) - log(price[i]);
}

enum { N = 1024 };
static double initial[N] ALIGNED, prices[N] ALIGNED;

void bench_setup(void) { FILL(initial, random_real(2)); }

void bench_run(void) {
  FILL(prices, initial[k]); /* the reset is timed too */
  kernel(prices, opaque(N));
}

uint64_t bench_checksum(void) { return hash_bytes(prices, sizeof prices); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
