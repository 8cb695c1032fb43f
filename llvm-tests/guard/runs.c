// Each kind of slow path is split off, and a remark says which, or why not.
// DEFINE: %{remarks} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -Rpass=ssa-guard -Rpass-missed=ssa-guard \
// DEFINE:   -fno-caret-diagnostics -c %s -o /dev/null
// RUN: %{remarks} -DCALL 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %{remarks} -DWRAP 2>&1 | FileCheck %s --check-prefix=WRAP
// RUN: %{remarks} -DBORDER 2>&1 | FileCheck %s --check-prefix=BORDER
// RUN: %{remarks} -DSTAYS 2>&1 | FileCheck %s --check-prefix=STAYS --implicit-check-not=Rpass=
// RUN: %{remarks} -DLASTS 2>&1 | FileCheck %s --check-prefix=LASTS
// RUN: env SSA_BEFORE_VECTORIZE='ssa-guard<no-runs>' %{remarks} -DCALL -DBORDER 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=split
// OFF: in memory: the call of `flush` may write

typedef struct {
  unsigned char *bytes;
  long used, size;
  unsigned bits, count;
} Stream;

void flush(Stream *);

#ifdef CALL
void put(Stream *stream, const unsigned char *in, long n) {
  // CALL: :[[@LINE+1]]:{{.*}} split off 1 slow path and kept 3 values in registers behind {{.*}} for each run of trips
  for (long i = 0; i < n; i++) {
    // CALL: :[[@LINE+1]]:{{.*}} split off the call of `flush`
    if (stream->used == stream->size)
      flush(stream);
    stream->bytes[stream->used++] = in[i] + 1;
  }
}
#endif

#ifdef WRAP
void scramble(char *restrict text, const char *key, unsigned long size, unsigned long n) {
  for (unsigned long i = 0; i < n; i++)
    // WRAP: :[[@LINE+1]]:{{.*}} split off the wrap of an index
    text[i] ^= key[i % size];
}
#endif

#ifdef BORDER
void shift(char *restrict out, const char *in, long by, long n) {
  for (long i = 0; i < n; i++)
    // BORDER: :[[@LINE+1]]:{{.*}} split off the clamp or the wrap of an index
    out[i] = in[i + by < n ? i + by : n - 1] + 1;
}
#endif

#ifdef STAYS
void put_lines(Stream *stream, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    stream->count += in[i];
    // STAYS: :[[@LINE+1]]:{{.*}} the call of `{{.*}}` is not split off: the data decide when it is made
    if ((long)stream->count + stream->used > stream->size)
      flush(stream);
  }
}

void put_bits(Stream *stream, long n) {
  for (long i = 0; i < n; i++)
    // STAYS: :[[@LINE+1]]:{{.*}} the call of `{{.*}}` is not split off: it is taken every few trips
    if ((stream->count += 3) >= 8)
      flush(stream);
}
#endif

#ifdef LASTS
// The data end it. Its trips are long enough to count them before the guard is asked.
typedef struct {
  long sums[10];
} Sums;

void add_up(Sums *to, const unsigned char *text, char *out) {
  // LASTS: :[[@LINE+1]]:{{.*}} kept {{.*}} in registers{{.*}} behind {{.*}} for each run of trips
  for (long i = 0; text[i]; i++) {
    long letter = text[i];
    for (int k = 0; k < 10; k++)
      to->sums[k] += letter >> k, out[i] += letter;
  }
}
#endif
