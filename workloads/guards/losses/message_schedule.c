// The message schedule of a hash, whose loads repeat where registers are short.
#include <stdint.h>
#include <stdio.h>

static uint32_t turn(uint32_t word, int bits) {
  return word >> bits | word << (32 - bits);
}

__attribute__((noinline)) void compress(uint32_t *restrict state,
                                        uint32_t *restrict w) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
  for (int i = 16; i < 64; i++) {
    w[i] = w[i - 16] + w[i - 7] + (turn(w[i - 15], 7) ^ w[i - 15] >> 3) +
           (turn(w[i - 2], 17) ^ w[i - 2] >> 10) + w[i - 3];
    uint32_t next = turn(a, 27) + (b & c | ~b & d) + e + w[i];
    e = d, d = c, c = turn(b, 2), b = a, a = next;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

int main(void) {
  uint32_t state[5] = {1}, w[64] = {0};
  for (int round = 0; round < 20000; round++)
    w[round % 16] = round, compress(state, w);
  printf("%08x\n", state[0]);
}
