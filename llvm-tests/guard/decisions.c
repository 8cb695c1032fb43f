// Which loops get a guard by default, and why the others do not.
// RUN: %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard \
// RUN:   -Rpass-missed=ssa-guard -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=kept

struct Buffer {
  unsigned char *bytes;
  unsigned long length;
  unsigned salt;
};
long next_length(void);
void fail(void) __attribute__((noreturn));

void vectorised(struct Buffer *out, unsigned char *in, long n) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} kept 2 values in registers
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i];
}

void ended_by_data(struct Buffer *out, unsigned char *in, long n) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} the data may end it on its first trip
  for (long i = 0; (out->bytes[out->length++] = in[i]) && i < n;)
    i++;
}

// The hash is no counter, so the copy would stay scalar.
unsigned small_share(struct Buffer *out, unsigned char *in, long n, unsigned hash) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} it would not pay
  for (long i = 0; i < n; i++) {
    hash = (hash << 5 ^ in[i]) * 31 + out->salt;
    out->bytes[i] = hash ^ hash >> 9;
  }
  return hash;
}

// LLVM vectorises the first as it is, and would leave a copy of the second scalar.
void row_sum(unsigned *sum, const unsigned *row, long n) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} it would not pay
  for (long i = 0; i < n; i++)
    *sum += row[i];
}

void fold_pairs(unsigned *values, unsigned long length, unsigned long half) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} it would not pay
  for (unsigned long i = 0; i < half; i++) {
    if (i >= length)
      fail();
    values[i] = values[2 * i] * 7 + values[2 * i + 1];
  }
}

void side_work(struct Buffer *out, unsigned char *in, volatile long *sum, long n) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} its function spends its time elsewhere
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i];
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        *sum += i * j * k;
}

// The first inner loop leads straight into the second, and both have a constant count.
void long_rows(double (*rows)[500], double *sums, double *x, double *y) {
  // CHECK: decisions.c:[[@LINE+1]]:{{.*}} kept 1 value in a register
  for (int i = 0; i < 500; i++) {
    for (int j = 0; j < 500; j++)
      sums[i] += rows[i][j] * x[j];
    for (int j = 0; j < 500; j++)
      y[j] += rows[i][j] * y[0];
  }
}
