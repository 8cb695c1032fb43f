// Nothing is marked, so neither loop reads the deleted object. With the cursor in a register,
// the vectoriser would. The second read has become a select by then, which only x86 undoes.
// REQUIRES: x86-64
// RUN: %clang --driver-mode=g++ -O2 %s -o %t && %t | FileCheck %s
// CHECK: {{^}}131072{{$}}

#include <cstdio>

enum { N = 1 << 17 };
struct Table {
  int entries[N], gain;
};
struct Output {
  unsigned char *bytes;
  long length;
};

[[gnu::noinline]] void look_up(Table &table, Output *out, const char *marked, bool is_last) {
  if (is_last) delete &table;
  for (long i = 0; i < N; i++) out->bytes[out->length++] = marked[i] ? table.entries[i] * 3 >> 4 : 0;
}

[[gnu::noinline]] void add_gain(Table &table, int *out, const int *in, const char *marked, long n, bool is_last) {
  if (is_last) delete &table;
  for (long i = 0; i < n; i++) out[i] = 1000 / (in[i + 1] | 1) + 1000 / (in[i] | 1) + (marked[i] ? table.gain : 0);
}

unsigned char bytes[N];
char marked[N];
int in[N], sums[N];

int main(int argc, char **) {
  Output out{bytes, 0};
  Table *first = new Table(), *second = new Table();
  look_up(*first, &out, marked, argc);
  add_gain(*second, sums, in, marked, 4095 + argc, argc);
  std::printf("%ld\n", out.length);
}
