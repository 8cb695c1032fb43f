/* Logarithmic returns in a hardened std::vector, with a check on each access.
 * -DAFTER gives the ideal form. */
#define _GLIBCXX_ASSERTIONS
#include <vector>

#include "harness.h"

using Series = std::vector<double>;

KERNEL void kernel(Series &out, const Series &prices, size_t n) {
#ifndef AFTER
  for (size_t i = 1; i < n; i++)
    out[i] = log(prices[i]) - log(prices[i - 1]);
#else
  if (n < 2)
    return;
  double before = log(prices[0]);
  for (size_t i = 1; i < n; i++) {
    double after = log(prices[i]);
    out[i] = after - before;
    before = after;
  }
#endif
}

enum { N = 1024 };
static Series input(N), output(N);

void bench_setup(void) {
  for (double &price : input)
    price = random_real(2);
}

void bench_run(void) { kernel(output, input, opaque(N)); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), N * sizeof(double));
}

int main(int argc, char **argv) { return harness_main(argc, argv, 10000); }
