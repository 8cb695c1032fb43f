/* Times mask.ll. The inputs grow at first, so lanes drop out one by one. */
#include "../../kernels/harness.h"

void f(int32_t *out, const int32_t *p, int64_t n);

enum { N = 768, LANES = 8 };
static int32_t input[N * LANES] ALIGNED, result[LANES] ALIGNED;

void bench_setup(void) {
  FILL(input, (1 + random_u32() % 3)
                  << imin(k / LANES * 2, 2 * (k % LANES) + 8));
}

void bench_run(void) { f(result, input, N); }

uint64_t bench_checksum(void) { return hash_bytes(&result, sizeof result); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
