// A lossless audio predictor, whose coefficients fill the registers already.
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) void restore(int32_t *restrict data,
                                       const int32_t *restrict rest,
                                       const int32_t *restrict c, long n,
                                       int shift) {
  for (long i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < 8; k++)
      sum += c[k] * data[i - 1 - k];
    data[i] = rest[i] + (sum >> shift);
  }
}

int32_t data[4104], rest[4096], coefficients[8] = {9, -5, 4, -3, 2, 2, -1, 1};
volatile long count = 4096;

int main(void) {
  for (int i = 0; i < count; i++)
    rest[i] = i * i % 31 - 15;
  for (int round = 0; round < 200; round++)
    restore(data + 8, rest, coefficients, count, count / 1024);
  printf("%d\n", data[4000]);
}
