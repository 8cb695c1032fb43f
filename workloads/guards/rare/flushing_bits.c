/* A bit writer: some trips put out a byte, and few of those flush. */
#include "../guards.h"
#include <string.h>

typedef struct {
  uint8_t *bytes;
  size_t used, size;
  uint32_t bits, count;
} Writer;

enum { N = 8000 };
static uint8_t input[N], output[N], buffer[1024];
static size_t flushed;

KERNEL void flush(Writer *writer) {
  memcpy(output + flushed, writer->bytes, writer->used);
  flushed += writer->used;
  writer->used = 0;
}

KERNEL void kernel(Writer *writer, const uint8_t *codes, size_t n) {
#ifdef AFTER
  uint8_t *bytes = writer->bytes;
  size_t used = writer->used, size = writer->size;
  uint32_t bits = writer->bits, count = writer->count;
  for (size_t i = 0; i < n; i++) {
    bits = bits << 5 | (codes[i] & 31), count += 5;
    if (count < 8)
      continue;
    if (used == size)
      writer->used = used, flush(writer), used = 0;
    count -= 8;
    bytes[used++] = bits >> count;
  }
  writer->used = used, writer->bits = bits, writer->count = count;
#else
  for (size_t i = 0; i < n; i++) {
    writer->bits = writer->bits << 5 | (codes[i] & 31), writer->count += 5;
    if (writer->count < 8)
      continue;
    if (writer->used == writer->size)
      flush(writer);
    writer->count -= 8;
    writer->bytes[writer->used++] = writer->bits >> writer->count;
  }
#endif
}

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Writer writer = {buffer, 0, opaque(sizeof buffer), 0, 0};
  flushed = 0;
  kernel(&writer, input, opaque(N));
  flush(&writer);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
