// The size and the factors are members, of the type that the loop stores.
#include <algorithm>

#include "../guards.h"

struct Layer {
  int size, scale, bias;
  int *values;

  KERNEL void apply(const int *APART in) APART;
};

void Layer::apply(const int *APART in) APART {
  for (int i = 0; i < size; i++)
    values[i] = std::max(0, (in[i] * scale + bias) >> 8);
}

enum { N = 2000 };
static int input[N], output[N + 1];

void bench_setup(void) { FILL(input, random_u32() & 1023); }

void bench_run(void) {
  Layer layer = {int(trips(N)), int(opaque(200)), int(opaque(900)), output + 1};
  layer.apply(overlap ? output : input);
}

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
