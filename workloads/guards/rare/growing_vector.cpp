// A vector that starts empty, and really grows.
#include "../guards.h"
#include <vector>

KERNEL void kernel(std::vector<int> &out, const short *in, size_t n) {
#ifdef AFTER
  for (size_t i = 0; i < n;) {
    out.push_back(in[i++] * 5);
    size_t start = out.size(), trips = std::min(n - i, out.capacity() - start);
    out.resize(start + trips);
    for (size_t k = 0; k < trips; k++)
      out[start + k] = in[i + k] * 5;
    i += trips;
  }
#else
  for (size_t i = 0; i < n; i++)
    out.push_back(in[i] * 5);
#endif
}

static short input[4000];
static std::vector<int> output;

void bench_setup(void) { FILL(input, random_u32()); }

void bench_run(void) {
  output = std::vector<int>();
  kernel(output, input, opaque(COUNT(input)));
}

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), 4 * output.size()) + output.capacity();
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
