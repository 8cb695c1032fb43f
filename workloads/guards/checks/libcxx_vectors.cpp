// Averages of two rows, under libc++'s hardening.
// Flags: -stdlib=libc++
#ifdef AFTER
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_NONE
#else
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_FAST
#endif
#include <vector>

#include "../guards.h"

KERNEL void kernel(std::vector<int> &out, const std::vector<int> &in,
                   size_t width, size_t height) {
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < width; x++)
      out[y * width + x] =
          (in[y * width + x] + in[(y + 1) * width + x] + 1) >> 1;
}

enum { W = 128, H = 32 };
static std::vector<int> input((H + 1) * W), output(H *W);

void bench_setup(void) {
  for (int &value : input)
    value = random_u32() & 1023;
}

void bench_run(void) { kernel(output, input, trips(W), trips(H)); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size() * sizeof(int));
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
