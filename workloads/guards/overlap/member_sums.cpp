// Members of `this` that the bytes of the input may be part of.
#include "../guards.h"

class Statistics {
public:
  KERNEL void add(const uint8_t *APART bytes, size_t n) APART;

private:
  uint32_t sum = 0, squares = 0, zeros = 0;
};

void Statistics::add(const uint8_t *APART bytes, size_t n) APART {
  for (size_t i = 0; i < n; i++) {
    sum += bytes[i];
    squares += bytes[i] * bytes[i];
    zeros += bytes[i] == 0;
  }
}

enum { N = 4000 };
static struct {
  uint8_t input[N];
  Statistics statistics;
} data;

void bench_setup(void) { FILL(data.input, random_u32()); }

void bench_run(void) {
  data.statistics.add(reinterpret_cast<uint8_t *>(&data) + 4 * overlap,
                      trips(N));
}

uint64_t bench_checksum(void) { return hash_bytes(&data, sizeof data); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
