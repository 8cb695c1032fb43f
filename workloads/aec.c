// Compresses generated sensor readings with libaec, the Rice coder behind SZIP
// in HDF5 and GRIB, at each width and byte order, and checks that they come
// back.

#include <libaec.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 1 << 21, MOST_BYTES = 4 * SAMPLES };

static uint8_t original[MOST_BYTES], packed[2 * MOST_BYTES],
    unpacked[MOST_BYTES];

// Slow ramps with noise in the low bits.
static void generate(size_t samples, int bytes, int is_big_endian) {
  uint32_t state = 42;
  for (size_t at = 0; at < samples; at++) {
    state = state * 1664525 + 1013904223;
    uint32_t sample =
        at % 4096 * (bytes * bytes * bytes) / 32 + (state >> (31 - 2 * bytes));
    for (int byte = 0; byte < bytes; byte++)
      original[at * bytes + (is_big_endian ? bytes - 1 - byte : byte)] =
          sample >> 8 * byte;
  }
}

static void round_trip(size_t samples, int bytes, int is_big_endian) {
  size_t size = samples * bytes;
  struct aec_stream stream = {.bits_per_sample = 8 * bytes,
                              .block_size = 32,
                              .rsi = 128,
                              .flags = AEC_DATA_PREPROCESS |
                                       (is_big_endian ? AEC_DATA_MSB : 0),
                              .next_in = original,
                              .avail_in = size,
                              .next_out = packed,
                              .avail_out = sizeof packed};
  generate(samples, bytes, is_big_endian);
  int status = aec_buffer_encode(&stream);
  size_t packed_size = stream.total_out;
  stream.next_in = packed, stream.avail_in = packed_size;
  stream.next_out = unpacked, stream.avail_out = size;
  if (status != AEC_OK || aec_buffer_decode(&stream) != AEC_OK ||
      memcmp(original, unpacked, size) != 0) {
    fprintf(stderr, "%d-bit samples do not come back\n", 8 * bytes);
    exit(1);
  }
  printf("%d bits: %zu bytes\n", 8 * bytes, packed_size);
}

int main(int argc, char **argv) {
  int is_small = argc > 1 && strcmp(argv[1], "small") == 0;
  for (int round = 0; round < (is_small ? 500 : 1); round++)
    for (int bytes = 1; bytes <= 4; bytes *= 2) {
      round_trip(is_small ? 32 : SAMPLES, bytes, 0);
      round_trip(is_small ? 32 : SAMPLES, bytes, 1);
    }
}
