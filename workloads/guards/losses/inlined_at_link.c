// Under LTO, a guarded function is too large to inline. It is compiled twice:
// with and without -DLIBRARY.
#include <stdio.h>

typedef struct {
  char *bytes;
  long length;
} Buffer;

void append(Buffer *out, const char *text, long n);

#ifdef LIBRARY
void append(Buffer *out, const char *text, long n) {
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = text[i];
}
#else
__attribute__((noinline)) void tag(Buffer *out, const char *name, long n) {
  append(out, "<", 1), append(out, name, n), append(out, "=\"", 2),
      append(out, name, n), append(out, "\">", 2);
}

char text[64];
volatile long count = 3;

int main(void) {
  for (int round = 0; round < 100000; round++)
    tag(&(Buffer){text, 0}, "abcdefgh", count);
  puts(text);
}
#endif
