// Compresses text with Brotli at several levels, and decompresses it.

#include "inputs.h"

#include <brotli/decode.h>
#include <brotli/encode.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 500000, 3, 200, 300);
  size_t size = scale.size, room = 2 * size + 1024;
  unsigned char *text = make_text(size * scale.rounds), *packed = malloc(room),
                *unpacked = malloc(size);
  for (int round = 0; round < scale.rounds; round++, text += size) {
    size_t length = room, back = size;
    require(BrotliEncoderCompress(1 + round % 3 * 4, 20, BROTLI_MODE_TEXT, size,
                                  text, &length, packed));
    require(BrotliDecoderDecompress(length, packed, &back, unpacked) ==
            BROTLI_DECODER_RESULT_SUCCESS);
    require(memcmp(text, unpacked, size) == 0);
    mix_bytes(packed, length);
  }
  return report();
}
