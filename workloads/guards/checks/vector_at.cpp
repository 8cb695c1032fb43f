// Central differences through `at`, which throws, with indices of type int.
#include <vector>

#include "../guards.h"

#ifdef AFTER
#define at operator[]
#endif

KERNEL void kernel(std::vector<int> &out, const std::vector<int> &in, int n) {
  for (int i = 1; i <= n; i++)
    out.at(i) = in.at(i + 1) - 2 * in.at(i) + in.at(i - 1);
}

enum { N = 2000 };
static std::vector<int> input(N + 2), output(N + 2);

void bench_setup(void) {
  for (int &value : input)
    value = random_u32() & 1023;
}

void bench_run(void) { kernel(output, input, trips(N)); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size() * sizeof(int));
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
