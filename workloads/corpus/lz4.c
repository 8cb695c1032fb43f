// Compresses text with both of the compressors of LZ4, and decompresses it.

#include "inputs.h"

#include <lz4hc.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 1000000, 6, 200, 3000);
  size_t size = scale.size, room = 2 * size + 1024;
  unsigned char *text = make_text(size * scale.rounds), *packed = malloc(room),
                *unpacked = malloc(size);
  for (int round = 0; round < scale.rounds; round++, text += size) {
    int length =
        round % 3
            ? LZ4_compress_default((char *)text, (char *)packed, size, room)
            : LZ4_compress_HC((char *)text, (char *)packed, size, room, 6);
    require(LZ4_decompress_safe((char *)packed, (char *)unpacked, length,
                                size) == (int)size);
    require(memcmp(text, unpacked, size) == 0);
    mix_bytes(packed, length);
  }
  return report();
}
