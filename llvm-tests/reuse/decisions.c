// What the pass does at its place in clang's pipeline, and what it says.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -fno-math-errno \
// DEFINE:   -fno-caret-diagnostics -Rpass=ssa-reuse -Rpass-missed=ssa-reuse -c %s -o %t.o
// RUN: %{compile} -O2 2>&1 | FileCheck %s --implicit-check-not='remark: reused'
// RUN: %{compile} -Os 2>&1 | FileCheck %s --check-prefix=SMALL --implicit-check-not='remark: reused'
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-reuse<no-versioning;max-distance=1>' %{compile} -O2 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMITED
// RUN: env 'SSA_BEFORE_VECTORIZE=ssa-reuse,ssa-reuse' %{compile} -O2 2>&1 | FileCheck %s --check-prefix=TWICE
// SMALL: the function is optimised for size
// TWICE: loop not studied: it has been through this pass

#define root __builtin_sqrt
double costly(double) __attribute__((const));
void touch(void);

void backwards(double *restrict out, const double *restrict a, long n) {
  for (long i = n; i > 1; i--)
    // CHECK: decisions.c:[[@LINE+2]]:{{.*}} reused sqrt from 2 trips before; about {{.*}} lanes
    // LIMITED: the distance is above max-distance
    out[i] = root(a[i]) - root(a[i - 2]);
}

void column(double *restrict out, const double *restrict a, long n, long w) {
  for (long i = 0; i < n; i++)
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} reused costly from the trip before
    out[i] = costly(a[(i + 1) * w]) - costly(a[i * w]);
}

void may_overlap(double *out, const double *a, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: decisions.c:[[@LINE+2]]:{{.*}} reused sqrt {{.*}} behind a run-time check
    // LIMITED: the memory may be written in between
    out[i] = root(a[i + 1]) - root(a[i]);
}

void recurrence(float *y, long n) {
  for (long i = 3; i < n; i++)
    // LLVM forwards the last store itself.
    // CHECK-COUNT-2: decisions.c:[[@LINE+1]]:{{.*}} reused load from the trip before
    y[i] = y[i - 3] * y[i - 2] + y[i - 1];
}

void only_loads(float *restrict out, const float *restrict a, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} carrying it would not pay
    out[i] = a[i] + a[i + 2] + a[i + 4];
}

void far_store(float *p, long n) {
  for (long i = 8; i < n; i++)
    p[i] = p[i - 8] * 3;
}

void calls(double *out, const double *a, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} the memory may be written in between
    out[i] = root(a[i + 1]) - root(a[i]);
    touch();
  }
}

void half_overwritten(double *a, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK: decisions.c:[[@LINE+1]]:{{.*}} the memory may be written in between
    float x = root(a[i + 1]) - root(a[i]);
    __builtin_memcpy((char *)&a[i + 1] + 4, &x, 4);
  }
}

void is_volatile(double *restrict out, const volatile double *a, long n) {
  for (long i = 0; i < n; i++)
    out[i] = root(a[i + 1]) - root(a[i]);
}

void guarded_load(double *restrict out, const double *restrict a, long n) {
  for (long i = 0; i < n; i++) {
    out[i] = root(a[i + 2]);
    if (out[i] > 1)
      // CHECK: decisions.c:[[@LINE+2]]:{{.*}} reused sqrt {{.*}} after 2 peeled trips
      // LIMITED: the distance is above max-distance
      out[i] += root(a[i]);
  }
}
