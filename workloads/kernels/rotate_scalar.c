/* Explicit prev = cur rotation (n >= 1), no restrict: a 64-bit mixer is
 * applied to both the carried and the new key. No memory analysis is needed
 * to see the reuse. */
#include "harness.h"

static inline uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 31)) * 0x9e3779b97f4a7c15u;
  x = (x ^ (x >> 29)) * 0xd6e8feb86659fd93u;
  return x ^ (x >> 32);
}

KERNEL void kernel(uint64_t *out, const uint64_t *keys, long n) {
  uint64_t prev = keys[0];
  for (long i = 1; i < n; i++) {
    uint64_t cur = keys[i];
    out[i] = 31 * mix(prev) + mix(cur);
    prev = cur;
  }
}

enum { N = 1800 };
static uint64_t input[N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 20000); }
