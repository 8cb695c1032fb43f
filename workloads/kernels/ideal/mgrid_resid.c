/* Multigrid residual with a 27-point stencil, restrict, run-time strides.
 * The face and edge sums of each column repeat at distances 1 and 2. They
 * are parenthesised per column, so reuse needs no reassociation.
 *
 * Bit-identical twin with the reuse written out. One new column (9 loads
 * instead of 27) per point. */
#include "../harness.h"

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
      const double *q = u + row;
      double u0 = q[0], face0 = faces(q, n), edge0 = edges(q, n);
      double u1 = q[1], face1 = faces(q + 1, n), edge1 = edges(q + 1, n);
      for (long x = 1; x < n - 1; x++) {
        const double *p = q + x + 1;
        double u2 = p[0], face2 = faces(p, n), edge2 = edges(p, n);
        double near = u0 + u2 + face1;
        double mid = edge1 + face0 + face2;
        double far = edge0 + edge2;
        r[row + x] = v[row + x] + 2.7 * u1 - 0.1 * near - 0.2 * mid - 0.3 * far;
        u0 = u1, face0 = face1, edge0 = edge1;
        u1 = u2, face1 = face2, edge1 = edge2;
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
