struct Writer {
  unsigned char *bytes;
  unsigned long length;
};

void put_bytes(struct Writer *out, const unsigned char *in, long n) {
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i];
}

void put_string(struct Writer *out, const char *text) {
  while (*text)
    out->bytes[out->length++] = *text++;
}
