/* Times keep_whole.c. The fourth lane is padding, and is not hashed. */
#include "../../kernels/harness.h"

typedef float F3 __attribute__((ext_vector_type(3)));
void f(F3 *out, const F3 *p, int n);

enum { N = 1536 };
static F3 input[N] ALIGNED, result;

void bench_setup(void) {
  FILL(input, ((F3){random_real(0), random_real(1), random_real(2)}));
}

void bench_run(void) { f(&result, input, N); }

uint64_t bench_checksum(void) { return hash_bytes(&result, 3 * sizeof(float)); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
