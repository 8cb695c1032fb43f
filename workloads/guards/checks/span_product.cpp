// A matrix product over spans, with the library's bounds checks on.
// Flags: -std=c++20
#ifndef AFTER
#define _GLIBCXX_ASSERTIONS
#endif
#include <span>

#include "../guards.h"

KERNEL void kernel(std::span<int> out, std::span<const int> a,
                   std::span<const int> transposed, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      int sum = 0;
      for (size_t k = 0; k < n; k++)
        sum += a[i * n + k] * transposed[j * n + k];
      out[i * n + j] = sum;
    }
}

enum { N = 32 };
static int a[N * N], b[N * N], output[N * N];

void bench_setup(void) {
  FILL(a, random_u32() & 1023);
  FILL(b, random_u32() & 1023);
}

void bench_run(void) { kernel(output, a, b, trips(N)); }

uint64_t bench_checksum(void) { return hash_bytes(output, sizeof output); }

int main(int argc, char **argv) { return guards_main(argc, argv); }
