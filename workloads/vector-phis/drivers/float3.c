/* Times float3.c. The fourth lane is padding, and is not hashed. */
#include "../../kernels/harness.h"

typedef float F3 __attribute__((ext_vector_type(3)));
void f(F3 *state, float dt, int n);

enum { N = 2048 };
static F3 result;

void bench_setup(void) {}

void bench_run(void) {
  result = (F3){1, 1, 1};
  f(&result, 0.001f, N);
}

uint64_t bench_checksum(void) { return hash_bytes(&result, 3 * sizeof(float)); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
