/* A reader that refills its buffer through a call, which may meet the end. */
#include "../guards.h"
#include <string.h>

typedef struct {
  const uint8_t *next, *end;
} Reader;

enum { N = 8192 };
static uint8_t input[N], output[N], buffer[1024];
static size_t taken;

KERNEL int refill(Reader *reader) {
  if (taken == N)
    return 0;
  memcpy(buffer, input + taken, sizeof buffer);
  taken += sizeof buffer;
  reader->next = buffer, reader->end = buffer + opaque(sizeof buffer);
  return 1;
}

KERNEL int kernel(Reader *reader, uint8_t *out, int n) {
#ifdef AFTER
  for (int i = 0; i < n;) {
    if (reader->next >= reader->end && !refill(reader))
      return i;
    int trips = imin(n - i, reader->end - reader->next);
    const uint8_t *from = reader->next;
    for (int k = 0; k < trips; k++)
      out[i + k] = from[k] + 7;
    reader->next += trips, i += trips;
  }
#else
  for (int i = 0; i < n; i++) {
    if (reader->next >= reader->end && !refill(reader))
      return i;
    out[i] = *reader->next++ + 7;
  }
#endif
  return n;
}

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Reader reader = {buffer, buffer};
  taken = 0;
  kernel(&reader, output, opaque(N));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
