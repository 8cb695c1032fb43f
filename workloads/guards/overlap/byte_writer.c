/* A cursor in a struct, loaded and stored around every byte that is written. */
#include "../guards.h"

typedef struct {
  uint8_t *bytes;
  size_t length;
} Buffer;

KERNEL void kernel(Buffer *APART out, const uint8_t *APART in, long n) {
  for (long i = 0; i < n; i++) {
    out->bytes[out->length++] = 'a' + (in[i] >> 4);
    out->bytes[out->length++] = 'a' + (in[i] & 15);
  }
}

enum { N = 4000 };
static uint8_t input[N], output[2 * N];

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  Buffer out = {output, opaque(0)};
  kernel(&out, overlap ? output + N : input, trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
