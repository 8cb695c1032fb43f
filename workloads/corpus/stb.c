// Writes a picture as PNG and JPEG with stb, reads both again, and resizes
// them.

#include "inputs.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

static unsigned char file[1 << 22], thumbnail[1 << 20];
static int length;

static void append(void *unused, void *bytes, int size) {
  memcpy(file + length, bytes, size);
  length += size;
}

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 600, 2, 8, 1000);
  int side = scale.size, width, height, channels;
  unsigned char *pixels = make_picture(side, side, 3);
  for (int round = 0; round < scale.rounds; round++) {
    length = 0;
    require(
        round % 2
            ? stbi_write_jpg_to_func(append, NULL, side, side, 3, pixels, 85)
            : stbi_write_png_to_func(append, NULL, side, side, 3, pixels, 0));
    unsigned char *read =
        stbi_load_from_memory(file, length, &width, &height, &channels, 3);
    require(read && stbir_resize_uint8(read, width, height, 0, thumbnail,
                                       side / 2, side / 2, 0, 3));
    mix_bytes(thumbnail, side * side / 4 * 3);
    stbi_image_free(read);
  }
  return report();
}
