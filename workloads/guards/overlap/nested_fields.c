/* The operands, the output and the trip count are two loads away. */
#include "../guards.h"

typedef struct {
  uint8_t key, offset;
} Settings;

typedef struct {
  uint8_t *bytes;
  long size;
} Block;

typedef struct {
  const Settings *settings;
  Block *block;
} Codec;

KERNEL void kernel(const Codec *codec, const uint8_t *in) {
#ifdef AFTER
  Settings settings = *codec->settings;
  uint8_t *restrict bytes = codec->block->bytes;
  for (long i = 0, size = codec->block->size; i < size; i++)
    bytes[i] = (in[i] ^ settings.key) + settings.offset;
#else
  for (long i = 0; i < codec->block->size; i++)
    codec->block->bytes[i] =
        (in[i] ^ codec->settings->key) + codec->settings->offset;
#endif
}

enum { N = 8000 };
static uint8_t input[N], output[N];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Settings settings = {opaque(0x5a), opaque(3)};
  Block block = {output, trips(N)};
  Codec codec = {overlap ? (Settings *)(output + N / 2) : &settings, &block};
  kernel(&codec, input);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
