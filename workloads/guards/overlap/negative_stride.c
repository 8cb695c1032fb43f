/* An image that is stored bottom up, with a sum for each row. */
#include "../guards.h"

KERNEL void kernel(uint32_t *APART sums, const uint8_t *APART top, long stride,
                   long width, long height) {
  for (long y = 0; y < height; y++) {
    sums[y] = 0;
    for (long x = 0; x < width; x++)
      sums[y] += top[y * stride + x];
  }
}

enum { W = 256, H = 24 };
static uint32_t words[W * H / 4 + H];

void bench_setup(void) { FILL(words, random_u32()); }

void bench_run(void) {
  uint32_t *end = words + W * H / 4;
  kernel(overlap ? words : end, (uint8_t *)end - W, opaque(-W), trips(W),
         trips(H));
}

uint64_t bench_checksum(void) { return hash_bytes(words, sizeof words); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
