// SSA_LIMIT counts the changes of a module, those of ssa-guard loop by loop.
// DEFINE: %{remarks} = %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard -c %s -o /dev/null
// RUN: env SSA_LIMIT=0 %{remarks} 2>&1 | count 0
// RUN: env SSA_LIMIT=1 %{remarks} 2>&1 | FileCheck %s --check-prefix=ONE --implicit-check-not=remark
// RUN: env SSA_LIMIT=2 %{remarks} 2>&1 | FileCheck %s --check-prefix=TWO --implicit-check-not=remark
// RUN: env SSA_LIMIT=99 %{remarks} 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: env SSA_LIMIT=-1 not %{remarks} 2>&1 | FileCheck %s --check-prefix=BAD
// ONE: libssa: change 1 of {{.*}}limit.c is ssa-mem2reg on `twice`{{$}}
// BAD: libssa: error: SSA_LIMIT=-1: the value must be a number

struct Writer {
  unsigned char *bytes;
  long length;
};

void twice(struct Writer *out, const unsigned char *in, long n, long m) {
  // TWO: limit.c:[[@LINE+2]]:{{.*}} remark: kept
  // TWO: libssa: change 2 of {{.*}} is ssa-guard on the loop at {{.*}}limit.c:[[@LINE+1]] in `twice`{{$}}
  for (long i = 0; i < n; i++)
    out->bytes[out->length++] = in[i];
  // ALL: libssa: change 3 of {{.*}}limit.c:[[@LINE+1]] in `twice`, and no more were wanted
  for (long i = 0; i < m; i++)
    out->bytes[out->length++] = in[i] + 1;
}
