// A string that gains a letter at a time, and leaves its short form on the way.
#include "../guards.h"
#include <string>

KERNEL void kernel(std::string &out, const std::string &in) {
#ifdef AFTER
  size_t start = out.size(), n = in.size();
  out.resize(start + n);
  char *__restrict to = &out[start];
  const char *from = in.data();
  for (size_t i = 0; i < n; i++)
    to[i] = from[i] ^ 0x20;
#else
  for (char letter : in)
    out += letter ^ 0x20;
#endif
}

static std::string input(4000, ' '), output;

void bench_setup(void) {
  for (auto &letter : input)
    letter = 'a' + random_u32() % 26;
}

void bench_run(void) {
  output.clear();
  kernel(output, input);
}

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size());
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
