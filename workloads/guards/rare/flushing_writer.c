/* A buffered writer that flushes through a call when it is full. */
#include "../guards.h"
#include <string.h>

typedef struct {
  uint8_t *bytes;
  size_t used, size;
} Stream;

enum { N = 8000 };
static uint8_t input[N], output[N], buffer[1024];
static size_t flushed;

KERNEL void flush(Stream *stream) {
  memcpy(output + flushed, stream->bytes, stream->used);
  flushed += stream->used;
  stream->used = 0;
}

KERNEL void kernel(Stream *stream, const uint8_t *in, size_t n) {
#ifdef AFTER
  for (size_t i = 0; i < n;) {
    if (stream->used == stream->size)
      flush(stream);
    size_t room = stream->size - stream->used,
           trips = room < n - i ? room : n - i;
    uint8_t *to = stream->bytes + stream->used;
    for (size_t k = 0; k < trips; k++)
      to[k] = in[i + k] ^ 0x20;
    stream->used += trips, i += trips;
  }
#else
  for (size_t i = 0; i < n; i++) {
    if (stream->used == stream->size)
      flush(stream);
    stream->bytes[stream->used++] = in[i] ^ 0x20;
  }
#endif
}

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Stream stream = {buffer, 0, opaque(sizeof buffer)};
  flushed = 0;
  kernel(&stream, input, opaque(N));
  flush(&stream);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
