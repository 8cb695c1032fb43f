/* A call that would repeat, under a condition that is never true. */
#include <math.h>
#include <stdio.h>

static double decay(double x) { return x < 0 ? exp(x) : 0; }

__attribute__((noinline)) void add_pairs(double *out, const double *in,
                                         long n) {
  for (long i = 0; i < n; i++)
    out[i] = decay(in[i + 1]) + decay(in[i]);
}

double in[1001], out[1000];
volatile long count = 1000;

int main(void) {
  for (int round = 0; round < 1000; round++)
    add_pairs(out, in, count);
  printf("%g\n", out[7]);
}
