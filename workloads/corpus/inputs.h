// Inputs and a checksum for the corpus, in C and C++. With the argument
// `small`, a workload does many small jobs in place of a few large ones.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int size, rounds;
} Scale;

static inline Scale choose_scale(int argc, char **argv, int large_size,
                                 int large_rounds, int small_size,
                                 int small_rounds) {
  Scale large = {large_size, large_rounds}, small = {small_size, small_rounds};
  return argc > 1 && strcmp(argv[1], "small") == 0 ? small : large;
}

static inline uint32_t next_random(uint32_t bound) {
  static uint64_t state = 42;
  state = state * 48271 % 2147483647;
  return (uint32_t)(state % bound);
}

// Lines of words, of which a few are common and most are rare.
static inline unsigned char *make_text(size_t size) {
  unsigned char *text = (unsigned char *)malloc(size + 16);
  for (size_t at = 0; at < size;) {
    uint32_t word =
        next_random(1 + next_random(1 + next_random(4000))) * 2654435761u + 77;
    for (uint32_t letters = 2 + word % 7; letters > 0; letters--, word /= 11)
      text[at++] = "etaoinshrdlucmfwypvb"[word % 20];
    text[at++] = next_random(12) ? ' ' : '\n';
  }
  text[size] = 0;
  return text;
}

// Shaded squares with a little noise.
static inline unsigned char *make_picture(int width, int height, int channels) {
  unsigned char *bytes =
                    (unsigned char *)malloc((size_t)width * height * channels),
                *next = bytes;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int shade = y / 2 + (x / 32 + y / 32) % 2 * 60 + (int)next_random(4);
      for (int channel = 0; channel < channels; channel++)
        *next++ = (unsigned char)(shade + (x << channel) / 4);
    }
  return bytes;
}

static uint64_t checksum;

static inline void mix(uint64_t number) {
  checksum = (checksum ^ number ^ checksum >> 29) * 1099511628211u;
}

static inline void mix_bytes(const void *bytes, size_t size) {
  for (; size >= 8; size -= 8, bytes = (const char *)bytes + 8) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    mix(word);
  }
  while (size--)
    mix(((const unsigned char *)bytes)[size]);
}

static inline void require(int holds) {
  if (!holds)
    abort();
}

static inline int report(void) {
  printf("%016llx\n", (unsigned long long)checksum);
  return 0;
}
