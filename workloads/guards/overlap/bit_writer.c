/* Codes of varying length, packed through a state that a byte store may change.
 */
#include "../guards.h"

typedef struct {
  uint8_t *next;
  uint32_t pending;
  int count;
} Writer;

static void put(Writer *w, uint32_t code, int length) {
  w->pending |= code << w->count;
  w->count += length;
  if (w->count >= 16) {
    *w->next++ = w->pending;
    *w->next++ = w->pending >> 8;
    w->pending >>= 16;
    w->count -= 16;
  }
}

KERNEL void kernel(Writer *APART w, const uint8_t *APART in, long n) {
  for (long i = 0; i < n; i++)
    put(w, in[i], in[i] < 16 ? 4 : 8);
}

enum { N = 2000 };
static uint8_t input[N], output[N + 8];

void bench_setup(void) {
  FILL(input, random_u32());
  memcpy(output, input, N);
}

void bench_run(void) {
  Writer w = {output, 0, opaque(0)};
  kernel(&w, overlap ? output : input, trips(N));
  memcpy(output + N, &w.pending, 4);
  memcpy(output + N + 4, &w.count, 4);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
