// A slow call may free what a reference names, once the loop is past its last use.
// RUN: %clang --target=x86_64-linux-gnu -O2 -S -emit-llvm -fno-discard-value-names %s -o - | FileCheck %s

extern "C" {
void flush();

// LLVM has moved the load of `limit` out of its branch, and only the back end moves it back.
// CHECK-LABEL: @under_and(
// CHECK-NOT:   .ask
void under_and(int *out, const int *in, long n, const short &limit, long *live) {
  for (long i = 0, at = 0; i < n; i++, at++) {
    if (at == 100)
      flush(), at = 0;
    if (i < *live && i < limit)
      out[at] = in[i];
  }
}

// The same, with two uses of the load.
// CHECK-LABEL: @under_select(
// CHECK-NOT:   .ask
void under_select(int *out, const int *in, long n, const short &limit, long *live) {
  for (long i = 0, at = 0; i < n; i++, at++) {
    if (at == 100)
      flush(), at = 0;
    if ((i < *live ? limit * limit : 0) > i)
      out[at] = in[i];
  }
}

// LLVM would move a plain load of `is_on` above the guard's test of `*stop`.
// CHECK-LABEL: @behind_exit(
// CHECK:       load volatile i64, ptr %is_on
void behind_exit(int *out, const int *in, long n, const long &is_on, const long *stop, const long *size) {
  for (long i = 0, at = 0; i < n; i++) {
    if (*stop)
      break;
    out[at++] = in[i];
    if (!is_on)
      break;
    if (at >= *size)
      flush(), at = 0;
  }
}
}
