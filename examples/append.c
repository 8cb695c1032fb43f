typedef struct {
  char *bytes;
  long length;
} Buffer;

void append(Buffer *out, const char *in, long n) {
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i] + 1;
}
