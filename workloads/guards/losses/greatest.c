/* A store under a condition that is rarely true. */
#include <stdio.h>

__attribute__((noinline)) void find(int *greatest, int *at, const int *values,
                                    long n) {
  for (long i = 0; i < n; i++)
    if (values[i] > *greatest)
      *greatest = values[i], *at = i;
}

int values[100000];
volatile long count = 100000;

int main(void) {
  unsigned state = 1, total = 0;
  for (int i = 0; i < count; i++)
    values[i] = (state = state * 1103515245 + 12345) >> 8;
  for (int round = 0; round < 50; round++) {
    int greatest = -1, at = -1;
    find(&greatest, &at, values, count);
    total += at;
  }
  printf("%u\n", total);
}
