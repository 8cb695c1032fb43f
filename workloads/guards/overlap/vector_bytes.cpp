// A byte store may change where the vectors begin and end.
#include <vector>

#include "../guards.h"

using Bytes = std::vector<uint8_t>;

KERNEL void kernel(Bytes &APART out, const Bytes &APART a,
                   const Bytes &APART b) {
  for (size_t i = 0; i < a.size(); i++)
    out[i] = (a[i] + b[i] + 1) / 2;
}

enum { N = 8000 };
static Bytes a, b, output;

void bench_setup(void) {
  for (Bytes *bytes : {&a, &b, &output})
    for (long i = 0; i < trips(N); i++)
      bytes->push_back(random_u32());
}

void bench_run(void) { kernel(output, overlap ? output : a, b); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size());
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
