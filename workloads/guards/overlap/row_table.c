/* A matrix product, with the rows behind tables of pointers. */
#include "../guards.h"

KERNEL void kernel(double **out, double **a, double **transposed, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
#ifdef AFTER
      double sum = 1;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * transposed[j][k];
      out[i][j] = sum;
#else
      out[i][j] = 1;
      for (int k = 0; k < n; k++)
        out[i][j] += a[i][k] * transposed[j][k];
#endif
    }
}

enum { N = 32 };
static double cells[3][N][N], *rows[3][N];

void bench_setup(void) {
  for (int m = 0; m < 3; m++)
    for (int i = 0; i < N; i++) {
      rows[m][i] = cells[m][i * 5 % N];
      FILL(cells[m][i], random_real(0) / N);
    }
}

void bench_run(void) { kernel(rows[0], rows[!overlap], rows[2], trips(N)); }

uint64_t bench_checksum(void) { return hash_bytes(cells, sizeof cells); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
