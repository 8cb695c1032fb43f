// RUN: %clang --driver-mode=g++ -O2 %s -o %t && %t | FileCheck %s
// CHECK: {{^}}0{{$}}

// The loop never reads the deleted object, since no entry is marked.
#include <cstdio>

struct Settings {
  char before[1 << 19];
  int gain, bias, shift, mask;
};

[[gnu::noinline]] long apply(Settings &settings, char *out, const char *marked, long n, bool is_last) {
  if (is_last) delete &settings;
  long written = 0;
  for (long i = 0; i < n; i++)
    if (marked[i]) out[written++] = (settings.gain * i + settings.bias) >> settings.shift & settings.mask;
  return written;
}

char out[4096], marked[4096];

int main(int argc, char **) { std::printf("%ld\n", apply(*new Settings(), out, marked, 4095 + argc, argc)); }
