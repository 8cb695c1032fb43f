// A buffer so small that every trip flushes it, or every second one.
#include <stdio.h>

typedef struct {
  unsigned char *bytes;
  size_t used, size;
} Stream;

unsigned char input[1000], buffer[2];
unsigned total;

__attribute__((noinline)) void flush(Stream *stream) {
  total += stream->bytes[0];
  stream->used = 0;
}

__attribute__((noinline)) void put(Stream *stream, const unsigned char *in,
                                   size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (stream->used == stream->size)
      flush(stream);
    stream->bytes[stream->used++] = in[i] ^ 0x20;
  }
}

volatile size_t count = sizeof input;

int main(void) {
  for (int round = 0; round < 2000; round++) {
    Stream stream = {buffer, 0, 1 + round % 2};
    put(&stream, input, count);
  }
  printf("%u\n", total);
}
