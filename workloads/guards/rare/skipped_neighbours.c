/* The game of life: neighbours beyond the board are skipped. */
#include "../guards.h"

static inline int around(const uint8_t *board, int x, int y, int width,
                         int height) {
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height)
        sum += board[(y + dy) * width + x + dx];
  return sum;
}

KERNEL void kernel(uint8_t *APART out, const uint8_t *board, int width,
                   int height) {
  for (int y = 0; y < height; y++) {
    int x = 0;
#ifdef AFTER
    if (y > 0 && y < height - 1) {
      const uint8_t *a = board + (y - 1) * width, *b = a + width,
                    *c = b + width;
      uint8_t *row = out + y * width;
      row[0] = around(board, 0, y, width, height);
      for (x = 1; x < width - 1; x++)
        row[x] = a[x - 1] + a[x] + a[x + 1] + b[x - 1] + b[x] + b[x + 1] +
                 c[x - 1] + c[x] + c[x + 1];
    }
#endif
    for (; x < width; x++)
      out[y * width + x] = around(board, x, y, width, height);
  }
}

enum { WIDTH = 400, HEIGHT = 40 };
static uint8_t input[WIDTH * HEIGHT], output[WIDTH * HEIGHT];

void bench_setup(void) { FILL(input, random_u32() & 1); }

void bench_run(void) { kernel(output, input, opaque(WIDTH), opaque(HEIGHT)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
