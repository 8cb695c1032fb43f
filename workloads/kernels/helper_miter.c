/* The miters of a stroked line, no restrict. The helper calls hypot and has a
 * branch, and each normal is computed twice. -DAFTER gives the ideal form. */
#include "harness.h"

typedef struct {
  float x, y, width;
} Knot;
typedef struct {
  float x, y;
} Offset;

static inline Offset normal(const Knot *from, const Knot *to) {
  float dx = to->x - from->x, dy = to->y - from->y, length = hypotf(dx, dy);
  if (length < 1e-6f)
    return (Offset){0, 1};
  return (Offset){dy / length, -dx / length};
}

static inline Offset miter(Offset a, Offset b, float width) {
  return (Offset){(a.x + b.x) * width, (a.y + b.y) * width};
}

KERNEL void kernel(Offset *out, const Knot *p, long n) {
#ifndef AFTER
  for (long i = 1; i < n - 1; i++)
    out[i] =
        miter(normal(&p[i - 1], &p[i]), normal(&p[i], &p[i + 1]), p[i].width);
#else
  if (n < 3)
    return;
  Offset before = normal(&p[0], &p[1]);
  for (long i = 1; i < n - 1; i++) {
    Offset after = normal(&p[i], &p[i + 1]);
    out[i] = miter(before, after, p[i].width);
    before = after;
  }
#endif
}

enum { N = 1024 };
static Knot input[N] ALIGNED;
static Offset output[N] ALIGNED;

void bench_setup(void) { FILL(input, ((Knot){k, random_real(0), 1 + k % 3})); }

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
