/* A blur whose neighbours are clamped to the row. */
#include "../guards.h"

static inline int clamp(int x, int last) {
  return x < 0 ? 0 : x > last ? last : x;
}

static inline uint8_t blur(const uint8_t *row, int x, int last) {
  return (row[clamp(x - 2, last)] + row[clamp(x - 1, last)] * 4 + row[x] * 6 +
          row[clamp(x + 1, last)] * 4 + row[clamp(x + 2, last)]) >>
         4;
}

KERNEL void kernel(uint8_t *out, const uint8_t *in, int width, int height) {
  for (int y = 0; y < height; y++, in += width, out += width) {
#ifdef AFTER
    int x = 0;
    for (; x < imin(2, width); x++)
      out[x] = blur(in, x, width - 1);
    for (; x < width - 2; x++)
      out[x] =
          (in[x - 2] + in[x - 1] * 4 + in[x] * 6 + in[x + 1] * 4 + in[x + 2]) >>
          4;
    for (; x < width; x++)
      out[x] = blur(in, x, width - 1);
#else
    for (int x = 0; x < width; x++)
      out[x] = blur(in, x, width - 1);
#endif
  }
}

enum { WIDTH = 500, HEIGHT = 16 };
static uint8_t input[WIDTH * HEIGHT], output[WIDTH * HEIGHT];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) { kernel(output, input, opaque(WIDTH), opaque(HEIGHT)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
