/* Two positions that wrap, each round its own ring. */
#include "../guards.h"
#include <string.h>

typedef struct {
  int16_t *samples;
  int at, size;
} Ring;

KERNEL void kernel(Ring *to, Ring *from, int n) {
#ifdef AFTER
  while (n > 0) {
    int trips = imin(n, imin(to->size - to->at, from->size - from->at));
    int16_t *out = to->samples + to->at, *in = from->samples + from->at;
    for (int k = 0; k < trips; k++)
      out[k] += in[k] >> 1;
    n -= trips, to->at += trips, from->at += trips;
    if (to->at == to->size)
      to->at = 0;
    if (from->at == from->size)
      from->at = 0;
  }
#else
  for (int i = 0; i < n; i++) {
    to->samples[to->at] += from->samples[from->at] >> 1;
    if (++to->at == to->size)
      to->at = 0;
    if (++from->at == from->size)
      from->at = 0;
  }
#endif
}

static int16_t input[1100], output[700];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  memset(output, 0, sizeof output);
  Ring to = {output, 0, opaque(COUNT(output))},
       from = {input, 0, opaque(COUNT(input))};
  kernel(&to, &from, opaque(6000));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
