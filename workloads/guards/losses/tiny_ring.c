// A ring of one or two samples, which wraps all the time.
#include <stdio.h>

typedef struct {
  float *ring;
  int position, size;
} Delay;

__attribute__((noinline)) void echo(Delay *delay, float *samples, int n) {
  for (int i = 0; i < n; i++) {
    samples[i] = 0.5f * (samples[i] + delay->ring[delay->position]);
    delay->ring[delay->position] = samples[i];
    if (++delay->position >= delay->size)
      delay->position = 0;
  }
}

float samples[1000], ring[2];
volatile int count = 1000;

int main(void) {
  for (int round = 0; round < 2000; round++) {
    Delay delay = {ring, 0, 1 + round % 2};
    samples[0] = 1;
    echo(&delay, samples, count);
  }
  printf("%a\n", samples[3]);
}
