/* A filter whose state and coefficients live behind a pointer. */
#include "../guards.h"

typedef struct {
  float b0, b1, b2, a1, a2, z1, z2;
} Filter;

KERNEL void kernel(Filter *APART f, float *APART out, const float *APART in,
                   long n) {
  for (long i = 0; i < n; i++) {
    float x = in[i], y = f->b0 * x + f->z1;
    out[i] = y;
    f->z1 = f->b1 * x + f->z2 - f->a1 * y;
    f->z2 = f->b2 * x - f->a2 * y;
  }
}

enum { N = 2000 };
static float input[N], output[N];

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) {
  Filter f = {.2f, .4f, .2f, -.3f, .1f, 0, 0};
  Filter *state = overlap ? (Filter *)(output + N - 7) : &f;
  *state = f;
  kernel(state, output, input, trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
