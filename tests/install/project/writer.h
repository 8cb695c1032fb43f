struct Writer {
  unsigned char *bytes;
  long length;
};

__attribute__((noinline, used)) static void put(struct Writer *out, const unsigned char *in, long n) {
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i] ^ 1;
}
