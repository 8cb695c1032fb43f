/* The change of speed along a track of structs, no restrict. Each norm of three
 * fields is computed twice. */
#include "harness.h"

typedef struct {
  double time, x, y, z;
} Sample;

static inline double speed(const Sample *v) {
  return sqrt(v->x * v->x + v->y * v->y + v->z * v->z);
}

KERNEL void kernel(double *out, const Sample *track, long n) {
  for (long i = 0; i < n - 1; i++)
    out[i] = (speed(&track[i + 1]) - speed(&track[i])) * track[i].time;
}

enum { N = 700 };
static Sample input[N] ALIGNED;
static double output[N] ALIGNED;

void bench_setup(void) {
  for (int i = 0; i < N; i++) {
    input[i].time = random_real(1);
    input[i].x = random_real(0);
    input[i].y = random_real(0);
    input[i].z = random_real(0);
  }
}

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 30000); }
