/* A ring whose size is a power of two. */
#include "../guards.h"

typedef struct {
  uint8_t *bytes;
  uint32_t head, mask;
} Ring;

KERNEL void kernel(Ring *ring, const uint8_t *in, int n) {
#ifdef AFTER
  for (int i = 0; i < n;) {
    uint32_t at = ring->head & ring->mask;
    int trips = imin(n - i, ring->mask + 1 - at);
    uint8_t *to = ring->bytes + at;
    for (int k = 0; k < trips; k++)
      to[k] = in[i + k] + 1;
    ring->head += trips, i += trips;
  }
#else
  for (int i = 0; i < n; i++)
    ring->bytes[ring->head++ & ring->mask] = in[i] + 1;
#endif
}

static uint8_t input[8000], output[1024];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Ring ring = {output, opaque(-3000), opaque(sizeof output - 1)};
  kernel(&ring, input, opaque(COUNT(input)));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
