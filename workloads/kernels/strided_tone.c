/* The gradient of one tone-mapped channel of interleaved pixels, restrict. The
 * stride is known only at run time. */
#include "harness.h"

static inline float tone(float light) { return sqrtf(light / (1 + light)); }

KERNEL void kernel(float *restrict out, const float *restrict pixels,
                   long stride, long n) {
  for (long i = 0; i < n - 1; i++)
    out[i] = tone(pixels[(i + 1) * stride]) - tone(pixels[i * stride]);
}

enum { N = 1500, CHANNELS = 3 };
static float input[N * CHANNELS] ALIGNED, output[N] ALIGNED;

void bench_setup(void) { FILL(input, random_real(0)); }

void bench_run(void) { kernel(output, input, opaque(CHANNELS), opaque(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 20000); }
