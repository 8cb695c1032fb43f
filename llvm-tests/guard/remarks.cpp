// Remarks speak of the source: its functions, variables and lines, and what could be changed there.
// RUN: %clang --target=x86_64-linux-gnu -O2 -g -fno-caret-diagnostics -Rpass=ssa-guard -Rpass-missed=ssa-guard \
// RUN:   -c %s -o /dev/null 2>&1 | FileCheck %s

struct Base {
  long length;
};
typedef struct Writer : Base {
  struct {
    unsigned char *bytes;
    int counts[4];
  } state;
  void put(const unsigned char *in, long n);
} Writer;

void log_byte(int);
[[noreturn]] void fail();
int total;

void Writer::put(const unsigned char *in, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}} kept `this->state.bytes` and `this->length` in registers {{.*}} (in `Writer::put`)
  for (long i = 0; i < n; i++)
    state.bytes[length++] = in[i];
}

namespace codec {
void logged(Writer &out, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK: :[[@LINE+2]]:{{.*}} `total` and `out.state.counts[…]` stay in memory: the call of `log_byte` may write them;
    // CHECK-SAME: help: if it has no use for them, copy {{.*}} to local variables {{.*}} store back {{.*}} (in `codec::logged`)
    log_byte(total + out.state.counts[2]++);
  }
}
} // namespace codec

void scatter(int *out, const int *places, const int *gain, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} `*gain` stays in memory: the store to `out[…]` may touch it{{.*}} declare `out` `__restrict`
    out[places[i]] = *gain + i;
}

int look_up(const int *table, unsigned size, const unsigned *keys, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++) {
    // CHECK: :[[@LINE+1]]:{{.*}} this check stays in the loop: {{.*}} help: if it tests an index, mask that
    if (keys[i] >= size)
      fail();
    sum += table[keys[i]];
  }
  return sum;
}

void each(long n) {
  for (long i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} the call of `log_byte` runs on every trip{{.*}} help: {{.*}} let it be inlined
    log_byte(i);
}
