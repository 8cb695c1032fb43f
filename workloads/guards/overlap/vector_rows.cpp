// A vector of rows times a vector, summed in the output.
#include <vector>

#include "../guards.h"

using Row = std::vector<unsigned>;

KERNEL void kernel(Row &out, const std::vector<Row> &matrix, const Row &x) {
  for (size_t i = 0; i < matrix.size(); i++) {
#ifdef AFTER
    unsigned sum = out[i];
    for (size_t j = 0; j < x.size(); j++)
      sum += matrix[i][j] * x[j];
    out[i] = sum;
#else
    for (size_t j = 0; j < x.size(); j++)
      out[i] += matrix[i][j] * x[j];
#endif
  }
}

static Row random_row(size_t n) {
  Row row(n);
  for (unsigned &value : row)
    value = random_u32();
  return row;
}

enum { N = 64 };
static std::vector<Row> matrix;
static Row x, output;

void bench_setup(void) {
  for (long i = 0; i < trips(N); i++)
    matrix.push_back(random_row(trips(N)));
  x = random_row(trips(N));
  output = random_row(trips(N));
}

void bench_run(void) { kernel(output, matrix, overlap ? output : x); }

uint64_t bench_checksum(void) {
  return hash_bytes(output.data(), output.size() * sizeof(unsigned));
}

int main(int argc, char **argv) { return guards_main(argc, argv); }
