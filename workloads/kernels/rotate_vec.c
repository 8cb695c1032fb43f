/* Explicit rotation in vector-extension code (n >= 1), no restrict: the
 * pattern HexagonVectorLoopCarriedReuse targets. A vertical blur of three
 * rows is computed for both the carried and the new vectors. */
#include "harness.h"

typedef float Vec __attribute__((vector_size(16)));

static inline Vec blur(Vec top, Vec mid, Vec low) {
  return (top + low) * 0.27f + mid * 0.46f;
}

/* Horizontal gradient: cur minus the same row shifted by one lane. */
static inline Vec combine(Vec prev, Vec cur) {
  return cur - __builtin_shufflevector(prev, cur, 3, 4, 5, 6);
}

KERNEL void kernel(Vec *out, const Vec *top, const Vec *mid, const Vec *low,
                   long n) {
  Vec t0 = top[0], m0 = mid[0], l0 = low[0];
  for (long i = 1; i < n; i++) {
    Vec t1 = top[i], m1 = mid[i], l1 = low[i];
    out[i] = combine(blur(t0, m0, l0), blur(t1, m1, l1));
    t0 = t1, m0 = m1, l0 = l1;
  }
}

enum { N = 1500 };
static Vec rows[3][N] ALIGNED, output[N] ALIGNED;

void bench_setup(void) {
  for (int r = 0; r < 3; r++)
    for (int i = 0; i < N; i++)
      for (int lane = 0; lane < 4; lane++)
        rows[r][i][lane] = random_real(0);
}

void bench_run(void) { kernel(output, rows[0], rows[1], rows[2], opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 44000); }
