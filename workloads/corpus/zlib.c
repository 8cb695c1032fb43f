// Deflates text at several levels, and inflates it again.

#include "inputs.h"

#include <zlib.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 1000000, 3, 200, 900);
  size_t size = scale.size, room = 2 * size + 1024;
  unsigned char *text = make_text(size * scale.rounds), *packed = malloc(room),
                *unpacked = malloc(size);
  for (int round = 0; round < scale.rounds; round++, text += size) {
    uLongf length = room, back = size;
    require(compress2(packed, &length, text, size, 1 + round % 3 * 3) == Z_OK);
    require(uncompress(unpacked, &back, packed, length) == Z_OK);
    mix(crc32(0, unpacked, size));
    require(memcmp(text, unpacked, size) == 0);
    mix_bytes(packed, length);
  }
  return report();
}
