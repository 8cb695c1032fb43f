/* How much a path in space bends at each point, restrict. The direction of each
 * segment is computed twice. -DAFTER gives the ideal form. */
#include "harness.h"

typedef struct {
  double x, y, z;
} Vector;

static inline Vector direction(const Vector *from, const Vector *to) {
  Vector d = {to->x - from->x, to->y - from->y, to->z - from->z};
  double length = sqrt(d.x * d.x + d.y * d.y + d.z * d.z);
  return (Vector){d.x / length, d.y / length, d.z / length};
}

static inline double dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

KERNEL void kernel(double *restrict out, const Vector *restrict p, int n) {
#ifndef AFTER
  for (int i = 1; i < n - 1; i++)
    out[i] = dot(direction(&p[i - 1], &p[i]), direction(&p[i], &p[i + 1]));
#else
  if (n < 3)
    return;
  Vector before = direction(&p[0], &p[1]);
  for (int i = 1; i < n - 1; i++) {
    Vector after = direction(&p[i], &p[i + 1]);
    out[i] = dot(before, after);
    before = after;
  }
#endif
}

enum { N = 700 };
static Vector input[N] ALIGNED;
static double output[N] ALIGNED;

void bench_setup(void) { FILL(input, ((Vector){k, random_real(0), k % 7})); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
