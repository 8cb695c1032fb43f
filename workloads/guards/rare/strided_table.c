/* An oscillator: a table is read round and round, with a stride that is known
 * only at run time. */
#include "../guards.h"

KERNEL unsigned kernel(float *out, int n, const float *table, unsigned size,
                       unsigned phase, unsigned stride) {
#ifdef AFTER
  for (int i = 0; i < n;) {
    int trips = imin(n - i, (size - phase + stride - 1) / stride);
    for (int k = 0; k < trips; k++)
      out[i + k] = 0.5f * table[phase + (size_t)k * stride];
    phase = (phase + trips * stride) % size, i += trips;
  }
#else
  for (int i = 0; i < n; i++) {
    out[i] = 0.5f * table[phase];
    phase = (phase + stride) % size;
  }
#endif
  return phase;
}

static float wave[2000], output[4000];

void bench_setup(void) { FILL(wave, random_real(1)); }

void bench_run(void) {
  kernel(output, opaque(COUNT(output)), wave, opaque(COUNT(wave)), opaque(0),
         opaque(3));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
