// A short string holds its own characters, next to its size and its pointer.
#include <string>

#include "../guards.h"

KERNEL void kernel(std::string &out, const std::string &in) {
#ifdef AFTER
  char *to = out.data();
  const char *from = in.data();
  for (size_t i = 0, size = in.size(); i < size; i++)
    to[i] = from[i] >= 'a' && from[i] <= 'z' ? from[i] - 32 : from[i];
#else
  for (size_t i = 0; i < in.size(); i++)
    out[i] = in[i] >= 'a' && in[i] <= 'z' ? in[i] - 32 : in[i];
#endif
}

enum { N = 8000 };
static std::string input, output;

void bench_setup(void) {
  for (long i = 0; i < trips(N); i++)
    input += char(' ' + random_u32() % 95);
  output = input;
}

void bench_run(void) { kernel(output, overlap ? output : input); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size());
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
