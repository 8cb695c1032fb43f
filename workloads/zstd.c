// Compresses generated data with each of zstd's strategies, in one call, as a
// stream and with a dictionary, and checks that it comes back.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { SIZE = 6 << 20, CHUNK = 10007, DICTIONARY = 32 << 10 };

static char original[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)], unpacked[SIZE];

static uint32_t next_random(uint32_t bound) {
  static uint64_t state = 42;
  state = state * 48271 % 2147483647;
  return state % bound;
}

// Skewed letters, noise, runs, and near and far repeats.
static void generate(void) {
  for (size_t at = 0; at < SIZE;) {
    uint32_t kind = at < 1000 ? 0 : next_random(16);
    size_t end = at + 3 + next_random(40);
    size_t distance = kind < 6 ? 1 : 1 + next_random(kind < 12 ? 1000 : at);
    for (; at < end && at < SIZE; at++)
      original[at] = kind < 4    ? 'a' + next_random(1 + next_random(26))
                     : kind == 4 ? next_random(256)
                                 : original[at - distance];
  }
}

static size_t check(size_t result) {
  if (ZSTD_isError(result)) {
    fprintf(stderr, "%s\n", ZSTD_getErrorName(result));
    exit(1);
  }
  return result;
}

static void report(const char *mode, int level, size_t size, size_t packed_size,
                   size_t unpacked_size) {
  if (unpacked_size != size || memcmp(original, unpacked, size)) {
    fprintf(stderr, "%s, level %d: the data changed\n", mode, level);
    exit(1);
  }
  memset(unpacked, 0, size);
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < packed_size; i++)
    hash = (hash ^ (unsigned char)packed[i]) * 16777619u;
  printf("%s, level %d: %zu -> %zu, %08x\n", mode, level, size, packed_size,
         hash);
}

static void in_one_call(int level, size_t size) {
  size_t length =
      check(ZSTD_compress(packed, sizeof packed, original, size, level));
  report("one call", level, size, length,
         check(ZSTD_decompress(unpacked, SIZE, packed, length)));
}

static size_t add_chunk(size_t position, size_t limit) {
  return position + CHUNK < limit ? position + CHUNK : limit;
}

static void as_stream(int level, size_t size) {
  ZSTD_CCtx *packer = ZSTD_createCCtx();
  check(ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, level));
  check(ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1));
  check(ZSTD_CCtx_setParameter(packer, ZSTD_c_enableLongDistanceMatching, 1));
  check(ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, 18));
  ZSTD_outBuffer frame = {packed, sizeof packed, 0};
  for (ZSTD_inBuffer in = {original, 0, 0}; in.pos < size;) {
    in.size = add_chunk(in.pos, size);
    check(ZSTD_compressStream(packer, &frame, &in));
  }
  check(ZSTD_endStream(packer, &frame));
  ZSTD_freeCCtx(packer);

  ZSTD_DCtx *unpacker = ZSTD_createDCtx();
  ZSTD_outBuffer out = {unpacked, SIZE, 0};
  for (ZSTD_inBuffer in = {packed, 0, 0}; in.pos < frame.pos;) {
    in.size = add_chunk(in.pos, frame.pos);
    check(ZSTD_decompressStream(unpacker, &out, &in));
  }
  ZSTD_freeDCtx(unpacker);
  report("stream", level, size, frame.pos, out.pos);
}

static void with_dictionary(int level, size_t size) {
  const char *words = original + size / 2;
  ZSTD_CCtx *packer = ZSTD_createCCtx();
  ZSTD_DCtx *unpacker = ZSTD_createDCtx();
  check(ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, level));
  check(ZSTD_CCtx_loadDictionary(packer, words, DICTIONARY));
  check(ZSTD_DCtx_loadDictionary(unpacker, words, DICTIONARY));
  size_t length =
      check(ZSTD_compress2(packer, packed, sizeof packed, original, size));
  report("dictionary", level, size, length,
         check(ZSTD_decompressDCtx(unpacker, unpacked, SIZE, packed, length)));
  ZSTD_freeCCtx(packer);
  ZSTD_freeDCtx(unpacker);
}

int main(int argc, char **argv) {
  static const int levels[] = {-3, 1, 3, 5, 6, 9, 13, 16, 19};
  generate();
  if (argc > 1 && strcmp(argv[1], "small") == 0) {
    for (int size = 100; size < 400; size++)
      for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
        in_one_call(levels[i], size);
    return 0;
  }
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
    // Higher levels are slower, so they get less data.
    size_t size = SIZE >> (i + 1) / 2;
    in_one_call(levels[i], size);
    as_stream(levels[i], size / 4);
    with_dictionary(levels[i], 8 << 10);
  }
}
