/* The bins have the type of the totals, and the data picks the bin. */
#include "../guards.h"

typedef struct {
  unsigned shift, count, sum, largest;
  unsigned *bins;
} Histogram;

KERNEL void kernel(Histogram *APART h, const uint8_t *APART samples, long n) {
  for (long i = 0; i < n; i++) {
    unsigned sample = samples[i];
    h->bins[sample >> h->shift]++;
    h->count++;
    h->sum += sample;
    if (sample > h->largest)
      h->largest = sample;
  }
}

enum { N = 4000 };
static unsigned bins[256];
static struct {
  uint8_t samples[N];
  Histogram h;
} data;

void bench_setup(void) {
  FILL(data.samples, random_u32());
  data.h = (Histogram){.shift = opaque(1), .bins = bins};
}

void bench_run(void) { /* With overlap, the last samples are the totals. */
  kernel(&data.h, (uint8_t *)&data + 16 * overlap, trips(N));
}

uint64_t bench_checksum(void) {
  return hash_bytes(bins, sizeof bins) ^ hash_bytes(&data.h, 16);
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
