// Compresses text with bzip2, and decompresses it four times.

#include "inputs.h"

#include <bzlib.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 400000, 2, 200, 100);
  size_t size = scale.size, room = 2 * size + 1024;
  unsigned char *text = make_text(size * scale.rounds), *packed = malloc(room),
                *unpacked = malloc(size);
  for (int round = 0; round < scale.rounds; round++, text += size) {
    unsigned length = room, back = size;
    require(BZ2_bzBuffToBuffCompress((char *)packed, &length, (char *)text,
                                     size, 9, 0, 0) == BZ_OK);
    for (int reader = 0; reader < 4; reader++)
      require(BZ2_bzBuffToBuffDecompress((char *)unpacked, &back,
                                         (char *)packed, length, 0,
                                         0) == BZ_OK);
    require(memcmp(text, unpacked, size) == 0);
    mix_bytes(packed, length);
  }
  return report();
}
