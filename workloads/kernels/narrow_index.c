/* Two loops with 32-bit indices, restrict: an unsigned one, which may wrap, and
 * an int. Each has an integer division that is done twice. */
#include "harness.h"

KERNEL void kernel(unsigned *restrict moves, int *restrict slopes,
                   const unsigned *restrict keys, unsigned buckets, int n) {
  for (unsigned i = 1; i < (unsigned)n; i++)
    moves[i] = keys[i] % buckets - keys[i - 1] % buckets;
  for (int i = 1; i < n - 1; i++)
    slopes[i] = 1000000 / (int)keys[i + 1] - 1000000 / (int)keys[i - 1];
}

enum { N = 1024 };
static unsigned input[N] ALIGNED;
static struct {
  unsigned moves[N];
  int slopes[N];
} output ALIGNED;

void bench_setup(void) { FILL(input, 1 + (random_u32() >> 16)); }

void bench_run(void) {
  kernel(output.moves, output.slopes, input, opaque(97), opaque(N));
}

uint64_t bench_checksum(void) { return hash_bytes(&output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
