// Loops as people write them, under default flags. Each gets at most one missed remark.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics \
// DEFINE:   -Rpass=ssa-reuse -Rpass-missed=ssa-reuse -c %s -o %t.o
// RUN: %{compile} 2>&1 | FileCheck %s
// RUN: %{compile} -fno-builtin 2>&1 | FileCheck %s --check-prefix=OPAQUE --implicit-check-not='reused log'
// RUN: %{compile} -ffp-model=strict 2>&1 | FileCheck %s --check-prefix=STRICT --implicit-check-not='reused log'
// RUN: %{compile} -march=x86-64-v3 2>&1 | FileCheck %s --check-prefix=V3
// STRICT: loop not studied: a call in its function may depend on the rounding mode

double log(double), exp(double), pow(double, double);
float powf(float, float);

void returns(double *restrict out, const double *restrict a, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: [[@LINE+3]]:{{.*}} reused log from the trip before; {{.*}} after 1 peeled trip
    // OPAQUE: [[@LINE+2]]:{{.*}} log repeats, but is not reused: the call may do more than compute
    // OPAQUE-NOT: real-forms.c:[[@LINE+1]]:
    out[i] = log(a[i + 1]) - log(a[i]);
}

// Alias analysis cannot tell these bytes from errno. Five trips can.
void bytes(float *restrict out, const unsigned char *a, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} reused powf from the trip before; {{.*}} after 5 peeled trips
    out[i] = powf(a[i + 1], 2.2f) - powf(a[i], 2.2f);
}

// The store may change the parameter, which is therefore loaded on each trip.
void parameter(double *out, const double *a, const double *gamma, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} reused pow from the trip before; {{.*}} behind a run-time check
    out[i] = pow(a[i + 1], *gamma) - pow(a[i], *gamma);
}

// Only the bound is known of the trips.
long until(double *out, const double *a, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} reused exp from the trip before; {{.*}} behind a run-time check
    if ((out[i] = exp(a[i + 1]) - exp(a[i])) > 9)
      return i;
  return -1;
}

// The call may write errno, and so this bound, which is loaded on each trip.
void unbounded(double *out, const double *a, const int *n) {
  for (long i = 0; i < *n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} reused exp from the trip before; {{.*}} behind a run-time check
    out[i] = exp(a[i + 1]) - exp(a[i]);
}

// Here the store has another step, so only the whole ranges could be compared.
void unbounded_stride(double *out, const double *a, const int *n) {
  for (long i = 0; i < *n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} exp repeats, {{.*}} may be written in between
    out[2 * i] = exp(a[i + 1]) - exp(a[i]);
}

// The check lets LLVM make an intrinsic of the newer call alone.
void asserted(double *restrict out, const double *restrict a, long n) {
  for (long i = 0; i < n; i++) {
    if (!(a[i + 1] > 0))
      __builtin_trap();
    // CHECK: [[@LINE+1]]:{{.*}} reused log from the trip before
    out[i] = log(a[i + 1]) - log(a[i]);
  }
}

void seldom(double *restrict out, const double *restrict a, const long *m, long n) {
  for (long i = 0; i < n; i++)
    // CHECK: [[@LINE+1]]:{{.*}} repeats, but is not reused: carrying it would not pay
    out[i] = exp(a[i + 1]) - (__builtin_expect(m[i], 0) ? exp(a[i]) : 0);
}

// The first `middle` is no element, so the second trip repeats nothing of the first.
void rotated(double *restrict out, const double *restrict a, double middle, long n) {
  for (long i = 1; i < n; i++) {
    // CHECK: [[@LINE+1]]:{{.*}} reused fdiv from the trip before; {{.*}} after 2 peeled trips
    out[i] = 1 / (middle - a[i - 1]) + 1 / (a[i + 1] - middle);
    middle = a[i + 1];
  }
}

void same_condition(double *restrict out, const double *restrict a, const long *restrict m, long n) {
  for (long i = 0; i < n; i++) {
    if (m[i + 1])
      out[i] += exp(a[i + 1]);
    if (m[i])
      // CHECK: [[@LINE+1]]:{{.*}} reused exp from the trip before
      out[i] -= exp(a[i]);
  }
}

void other_condition(double *restrict out, const double *restrict a, const long *restrict m, long n) {
  for (long i = 0; i < n; i++)
    if (m[i])
      // CHECK: [[@LINE+2]]:{{.*}} exp repeats, but is not reused: the newer value may not have been computed
      // CHECK-NOT: real-forms.c:[[@LINE+1]]:
      out[i] = exp(a[i + 1]) - exp(a[i]);
}

void window(double *restrict out, const double *restrict a, long n) {
  // CHECK: unrolled the inner loops, for reuse
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < 31; k++)
      // CHECK-COUNT-30: [[@LINE+1]]:{{.*}} reused exp from the trip before
      sum += exp(a[i + k] * (a[i + k] + 1) / (a[i + k] - 2) / (a[i + k] * a[i + k] + 3));
    out[i] = sum;
  }
}

void kept_rolled(double *restrict out, const double *restrict a, long n) {
  // CHECK-NOT: unrolled
  for (long i = 0; i < n; i++)
#pragma nounroll
    for (int k = 0; k < 5; k++)
      out[i] += exp(a[i + k]);
}

typedef float Four __attribute__((vector_size(16)));

void streams(Four *out, const Four *a, const Four *b, const Four *c, long n) {
  Four a0 = a[0], b0 = b[0], c0 = c[0];
  for (long i = 1; i < n; i++) {
    Four a1 = a[i], b1 = b[i], c1 = c[i];
    // V3: [[@LINE+1]]:{{.*}} the loop waits for memory, and no access would go
    out[i] = ((a1 + c1) * 0.3f + b1 * 0.4f) - ((a0 + c0) * 0.3f + b0 * 0.4f);
    a0 = a1, b0 = b1, c0 = c1;
  }
}
