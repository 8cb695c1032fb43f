// Appending to a vector that has room: the call that grows it never runs.
#include "../guards.h"
#include <vector>

KERNEL void kernel(std::vector<unsigned char> &out,
                   const std::vector<unsigned char> &in) {
#ifdef AFTER
  size_t start = out.size(), n = in.size();
  out.resize(start + n);
  unsigned char *__restrict to = out.data() + start;
  const unsigned char *from = in.data();
  for (size_t i = 0; i < n; i++)
    to[i] = from[i] * 3 + 1;
#else
  for (size_t i = 0; i < in.size(); i++)
    out.push_back(in[i] * 3 + 1);
#endif
}

static std::vector<unsigned char> input(4000), output;

void bench_setup(void) {
  for (auto &byte : input)
    byte = random_u32();
  output.reserve(input.size());
}

void bench_run(void) {
  output.clear();
  kernel(output, input);
}

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size());
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
