/* Times round_trip.c. */
#include "../../kernels/harness.h"

typedef unsigned U4 __attribute__((ext_vector_type(4)));
void f(U4 *state, const unsigned *in, int n);

enum { N = 4096 };
static unsigned input[N] ALIGNED;
static U4 result;

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  result = (U4){1, 2, 3, 4};
  f(&result, input, N);
}

uint64_t bench_checksum(void) { return hash_bytes(&result, sizeof result); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
