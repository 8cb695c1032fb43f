/* A matrix times a vector, and its transpose times another, in one sweep. */
#include "../guards.h"

enum { N = 64 };

KERNEL void kernel(double *APART by_row, double *APART by_column,
                   const double a[APART][N], const double *APART right,
                   const double *APART left, int rows, int columns) {
  for (int j = 0; j < columns; j++)
    by_column[j] = 0;
  for (int i = 0; i < rows; i++) {
    by_row[i] = 0;
    for (int j = 0; j < columns; j++) {
      by_column[j] += left[i] * a[i][j];
      by_row[i] += a[i][j] * right[j];
    }
  }
}

static double a[N][N], right[N], left[N], products[2][N];

void bench_setup(void) {
  for (int i = 0; i < N; i++)
    FILL(a[i], random_real(0));
  FILL(right, random_real(0));
  FILL(left, random_real(0));
}

void bench_run(void) {
  kernel(products[0], products[!overlap], a, right, left, trips(N), trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(products, sizeof products); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
