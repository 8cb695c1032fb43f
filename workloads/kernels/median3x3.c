/* 3x3 median by sorting columns, restrict. Every column is sorted three
 * times. */
#include "harness.h"

typedef struct {
  uint8_t lo, mid, hi;
} Column;

static inline uint8_t min(uint8_t a, uint8_t b) { return a < b ? a : b; }
static inline uint8_t max(uint8_t a, uint8_t b) { return a > b ? a : b; }

static inline uint8_t median3(uint8_t a, uint8_t b, uint8_t c) {
  return max(min(a, b), min(max(a, b), c));
}

static inline Column sorted(uint8_t a, uint8_t b, uint8_t c) {
  return (Column){min(min(a, b), c), median3(a, b, c), max(max(a, b), c)};
}

static inline uint8_t median9(Column a, Column b, Column c) {
  return median3(max(max(a.lo, b.lo), c.lo), median3(a.mid, b.mid, c.mid),
                 min(min(a.hi, b.hi), c.hi));
}

KERNEL void kernel(uint8_t *restrict out, const uint8_t *restrict in, long w,
                   long h) {
  for (long y = 1; y < h - 1; y++) {
    const uint8_t *top = in + (y - 1) * w, *mid = top + w, *low = mid + w;
    for (long x = 1; x < w - 1; x++) {
      Column a = sorted(top[x - 1], mid[x - 1], low[x - 1]);
      Column b = sorted(top[x], mid[x], low[x]);
      Column c = sorted(top[x + 1], mid[x + 1], low[x + 1]);
      out[y * w + x] = median9(a, b, c);
    }
  }
}

enum { W = 514, H = 34 };
static uint8_t input[W * H] ALIGNED, output[W * H] ALIGNED;

void bench_setup(void) { FILL(input, random_u32() >> 24); }

void bench_run(void) { kernel(output, input, opaque(W), opaque(H)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 20000); }
