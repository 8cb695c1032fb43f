/* An echo: a position that wraps round a ring. */
#include "../guards.h"
#include <string.h>

typedef struct {
  float *ring;
  int position, size;
} Delay;

KERNEL void kernel(Delay *delay, float *samples, int n) {
#ifdef AFTER
  for (int i = 0; i < n;) {
    int trips = imin(n - i, delay->size - delay->position);
    float *ring = delay->ring + delay->position;
    for (int k = 0; k < trips; k++)
      ring[k] = samples[i + k] += 0.5f * ring[k];
    i += trips, delay->position += trips;
    if (delay->position >= delay->size)
      delay->position = 0;
  }
#else
  for (int i = 0; i < n; i++) {
    delay->ring[delay->position] = samples[i] +=
        0.5f * delay->ring[delay->position];
    if (++delay->position >= delay->size)
      delay->position = 0;
  }
#endif
}

enum { N = 4000 };
static float input[N], output[N], ring[700];

void bench_setup(void) { FILL(input, random_real(1)); }

void bench_run(void) {
  memset(ring, 0, sizeof ring), memcpy(output, input, sizeof output);
  Delay delay = {ring, opaque(0), opaque(COUNT(ring))};
  kernel(&delay, output, opaque(N));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
