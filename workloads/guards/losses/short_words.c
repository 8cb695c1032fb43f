// Words of a few letters, copied until a space within a large bound.
#include <stdio.h>

typedef struct {
  char *bytes;
  long length;
} Buffer;

__attribute__((noinline)) long copy_word(Buffer *out, const char *text,
                                         long n) {
  long i = 0;
  for (; i < n && text[i] != ' '; i++)
    out->bytes[out->length++] = text[i];
  return i + 1;
}

char text[4096], words[4096];
volatile long count = sizeof text;

int main(void) {
  for (int i = 0; i < count; i++)
    text[i] = i * i % 7 == 4 ? ' ' : 'a' + i % 26;
  for (int round = 0; round < 200; round++) {
    Buffer out = {words, 0};
    for (long at = 0; at < count;)
      at += copy_word(&out, text + at, count - at);
  }
  printf("%.20s\n", words);
}
