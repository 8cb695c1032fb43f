/* A byte store may change the size and the pointer, so the trip count is
 * unknown. */
#include "../guards.h"

typedef struct {
  uint8_t *pixels;
  int width, height;
} Image;

KERNEL void kernel(Image *APART out, const Image *APART in) {
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      out->pixels[y * in->width + x] = 255 - in->pixels[y * in->width + x];
}

enum { W = 320, H = 24 };
static uint8_t input[W * H], output[W * H + 1];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Image in = {overlap ? output : input, trips(W), trips(H)},
        out = {output + overlap, W, H};
  kernel(&out, &in);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
