/* A 5x5 blur of 8-bit pixels in linear light, no restrict. Each pixel of a row
 * goes through powf five times. -DAFTER gives the ideal form. */
#include "harness.h"

enum { SIDE = 5 };

static inline float linear(uint8_t pixel) { return powf(pixel / 255.0f, 2.2f); }

KERNEL void kernel(float *out, const uint8_t *in, int w, int h) {
#ifndef AFTER
  for (int y = 0; y <= h - SIDE; y++)
    for (int x = 0; x <= w - SIDE; x++) {
      float sum = 0;
      for (int j = 0; j < SIDE; j++)
        for (int k = 0; k < SIDE; k++)
          sum += linear(in[(y + j) * w + x + k]);
      out[y * w + x] = sum / (SIDE * SIDE);
    }
#else
  for (int y = 0; y <= h - SIDE && w >= SIDE; y++) {
    float window[SIDE][SIDE];
    for (int j = 0; j < SIDE; j++)
      for (int k = 1; k < SIDE; k++)
        window[j][k] = linear(in[(y + j) * w + k - 1]);
    for (int x = 0; x <= w - SIDE; x++) {
      float sum = 0;
      for (int j = 0; j < SIDE; j++) {
        float newest = linear(in[(y + j) * w + x + SIDE - 1]);
        for (int k = 0; k < SIDE; k++)
          sum += window[j][k] = k + 1 < SIDE ? window[j][k + 1] : newest;
      }
      out[y * w + x] = sum / (SIDE * SIDE);
    }
  }
#endif
}

enum { N = 512 };
static uint8_t input[N * 6] ALIGNED;
static float output[N * 6] ALIGNED;

void bench_setup(void) { FILL(input, random_u32() >> 24); }

void bench_run(void) { kernel(output, input, opaque(N), opaque(6)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
