/* A byte store may change the table of rows, and the struct that holds it. */
#include "../guards.h"

typedef struct {
  uint8_t **rows;
  int width, height;
} Bitmap;

KERNEL void kernel(Bitmap *out, const Bitmap *in, int level) {
#ifdef AFTER
  for (int y = 0, width = in->width, height = in->height; y < height; y++) {
    uint8_t *restrict to = out->rows[y];
    const uint8_t *restrict from = in->rows[y];
    for (int x = 0; x < width; x++)
      to[x] = from[x] > level ? from[x] : 0;
  }
#else
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      out->rows[y][x] = in->rows[y][x] > level ? in->rows[y][x] : 0;
#endif
}

enum { W = 384, H = 20 };
static uint8_t pixels[2][H][W + 1], *rows[2][H];

void bench_setup(void) {
  for (int y = 0; y < H; y++) {
    FILL(pixels[0][y], random_u32());
    rows[0][y] = pixels[0][y];
    rows[1][y] = overlap ? pixels[0][y] + 1 : pixels[1][y];
  }
}

void bench_run(void) {
  Bitmap in = {rows[0], trips(W), trips(H)}, out = {rows[1], W, H};
  kernel(&out, &in, opaque(40));
}

uint64_t bench_checksum(void) { return hash_bytes(pixels, sizeof pixels); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
