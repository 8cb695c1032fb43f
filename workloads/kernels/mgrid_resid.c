/* Multigrid residual with a 27-point stencil, restrict, run-time strides.
 * The face and edge sums of each column repeat at distances 1 and 2. They
 * are parenthesised per column, so reuse needs no reassociation. */
#include "harness.h"

/* Sums of the four straight and the four diagonal neighbours in the y-z plane.
 */
static inline double faces(const double *p, long n) {
  return p[-n] + p[n] + p[-n * n] + p[n * n];
}

static inline double edges(const double *p, long n) {
  return p[-n * n - n] + p[-n * n + n] + p[n * n - n] + p[n * n + n];
}

KERNEL void kernel(double *restrict r, const double *restrict u,
                   const double *restrict v, long n) {
  for (long z = 1; z < n - 1; z++)
    for (long y = 1; y < n - 1; y++) {
      long row = (z * n + y) * n;
      for (long x = 1; x < n - 1; x++) {
        const double *p = u + row + x;
        double near = p[-1] + p[1] + faces(p, n);
        double mid = edges(p, n) + faces(p - 1, n) + faces(p + 1, n);
        double far = edges(p - 1, n) + edges(p + 1, n);
        r[row + x] =
            v[row + x] + 2.7 * p[0] - 0.1 * near - 0.2 * mid - 0.3 * far;
      }
    }
}

enum { N = 26 };
static double guess[N * N * N], source[N * N * N], residual[N * N * N];

void bench_setup(void) {
  FILL(guess, random_real(0));
  FILL(source, random_real(0));
}

void bench_run(void) { kernel(residual, guess, source, opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(residual, sizeof residual); }

int main(int argc, char **argv) { return harness_main(argc, argv, 2100); }
