/* Two sums for each row, kept in memory. */
#include "../guards.h"

KERNEL void kernel(double *APART first, double *APART second,
                   const double *APART a, const double *APART weights,
                   long rows, long columns) {
  for (long i = 0; i < rows; i++) {
    first[i] = second[i] = 0;
    for (long j = 0; j < columns; j++) {
      first[i] += a[i * columns + j] * weights[j];
      second[i] += a[i * columns + j] * a[i * columns + j];
    }
  }
}

enum { ROWS = 64, COLUMNS = 48 };
static double a[ROWS * COLUMNS], weights[COLUMNS], sums[2][ROWS];

void bench_setup(void) {
  FILL(a, random_real(0));
  FILL(weights, random_real(0));
}

void bench_run(void) {
  kernel(sums[0], sums[!overlap], a, weights, trips(ROWS), trips(COLUMNS));
}

uint64_t bench_checksum(void) { return hash_bytes(sums, sizeof sums); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
