/* A weighted sum of two matrices, times a vector. */
#include "../guards.h"

enum { N = 40 };

KERNEL void kernel(double *APART out, double *APART scratch,
                   const double a[APART][N], const double b[APART][N],
                   const double *APART x, double weight, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = scratch[i] = 0;
    for (int j = 0; j < n; j++) {
      scratch[i] += a[i][j] * x[j];
      out[i] += b[i][j] * x[j];
    }
    out[i] = weight * scratch[i] + (1 - weight) * out[i];
  }
}

static double a[N][N], b[N][N], x[N], results[2][N];

void bench_setup(void) {
  for (int i = 0; i < N; i++) {
    FILL(a[i], random_real(0));
    FILL(b[i], random_real(0));
  }
  FILL(x, random_real(0));
}

void bench_run(void) {
  kernel(results[0], results[!overlap], a, b, x, .25, trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(results, sizeof results); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
