/* In-place 2-D Gauss-Seidel/SOR sweep with a run-time row stride. The west
 * neighbour was stored, and the centre loaded, one iteration earlier. */
#include "harness.h"

KERNEL void kernel(double *u, long w, long h) {
  for (long y = 1; y < h - 1; y++)
    for (long x = 1; x < w - 1; x++) {
      double sum = u[(y - 1) * w + x] + u[(y + 1) * w + x] + u[y * w + x + 1] +
                   u[y * w + x - 1];
      u[y * w + x] = 0.375 * sum - 0.5 * u[y * w + x];
    }
}

enum { W = 200, H = 14 };
static double initial[W * H] ALIGNED, grid[W * H] ALIGNED;

void bench_setup(void) { FILL(initial, random_real(0)); }

void bench_run(void) {
  FILL(grid, initial[k]); /* in-place kernel: the reset is timed too */
  kernel(grid, opaque(W), opaque(H));
}

uint64_t bench_checksum(void) { return hash_bytes(grid, sizeof grid); }

int main(int argc, char **argv) { return harness_main(argc, argv, 13000); }
