/* The length of a list has the type of its items, and grows on some trips. */
#include "../guards.h"

typedef struct {
  int length, limit;
  int *items;
} List;

KERNEL void kernel(List *APART out, const int *APART in, long n) {
#ifdef AFTER
  int length = out->length;
  for (long i = 0; i < n; i++)
    if (in[i] < out->limit)
      out->items[length++] = in[i];
  out->length = length;
#else
  for (long i = 0; i < n; i++)
    if (in[i] < out->limit)
      out->items[out->length++] = in[i];
#endif
}

enum { N = 2000 };
static int output[N];
static struct {
  int input[N];
  List list;
} data;

void bench_setup(void) { FILL(data.input, random_u32() % 1000); }

void bench_run(void) {
  data.list = (List){opaque(0), opaque(900), output};
  /* With overlap, the last input is the length. */
  kernel(&data.list, (int *)&data + overlap, trips(N));
}

uint64_t bench_checksum(void) {
  return hash_bytes(output, sizeof output) + data.list.length;
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
