/* The product of three matrices, summed in place. */
#include "../guards.h"

enum { N = 24 };

KERNEL void kernel(double out[APART][N], double ab[APART][N],
                   const double a[APART][N], const double b[APART][N],
                   const double c[APART][N], int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      ab[i][j] = 0;
      for (int k = 0; k < n; k++)
        ab[i][j] += a[i][k] * b[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      out[i][j] = 0;
      for (int k = 0; k < n; k++)
        out[i][j] += ab[i][k] * c[k][j];
    }
}

static double factors[3][N][N], results[2][N][N];

void bench_setup(void) {
  for (int m = 0; m < 3; m++)
    for (int i = 0; i < N; i++)
      FILL(factors[m][i], random_real(0) / N);
}

void bench_run(void) {
  kernel(results[0], results[!overlap], factors[0], factors[1], factors[2],
         trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(results, sizeof results); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
