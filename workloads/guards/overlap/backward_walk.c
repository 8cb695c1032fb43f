/* A run-time stride in the innermost loop, which is negative. */
#include "../guards.h"

typedef struct {
  float gain, level;
} Follower;

KERNEL void kernel(Follower *APART f, float *APART samples, long stride,
                   long n) {
  for (long i = 0; i < n; i++) {
    f->level += f->gain * samples[i * stride];
    samples[i * stride] = 1 - samples[i * stride];
  }
}

enum { N = 2000 };
static float samples[2 * N + 2];

void bench_setup(void) { FILL(samples, random_real(0)); }

void bench_run(void) {
  Follower *f = (Follower *)(overlap ? samples : samples + 2 * N);
  *f = (Follower){.5f, 0};
  kernel(f, samples + 2 * N - 1, opaque(-2), trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(samples, sizeof samples); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
