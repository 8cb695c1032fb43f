// A function that is named or annotated keeps its loops, also where it is inlined.
// DEFINE: %{remarks} = %clang --target=x86_64-linux-gnu -O2 -fno-caret-diagnostics -Rpass=ssa-guard -c %s -o /dev/null
// RUN: %{remarks} 2>&1 | FileCheck %s --check-prefixes=FIR,INLINED,OTHER --implicit-check-not=remark
// RUN: env SSA_SKIP=' fi? , helper,' %{remarks} 2>&1 | FileCheck %s --check-prefix=OTHER --implicit-check-not=remark
// RUN: env SSA_SKIP='codec::*' %{remarks} 2>&1 | FileCheck %s --check-prefixes=INLINED,OTHER --implicit-check-not=remark
// RUN: env SSA_SKIP='_ZN5codec*,*other(Writer*' %{remarks} 2>&1 | FileCheck %s --check-prefix=INLINED --implicit-check-not=remark
// RUN: env SSA_SKIP='fir,a[' not %{remarks} 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: libssa: error: SSA_SKIP=fir,a[: 'a[' is not a glob

// Skipping all gives the code of a plain build.
// RUN: env SSA_SKIP='*' %clang --target=x86_64-linux-gnu -O2 -S %s -o %t.skipped
// RUN: env SSA_START= SSA_BEFORE_VECTORIZE= SSA_LAST= %clang --target=x86_64-linux-gnu -O2 -S %s -o %t.plain
// RUN: diff %t.skipped %t.plain

struct Writer {
  unsigned char *bytes;
  long length;
};
#define PUT for (long i = 0; i < n; i++) out->bytes[out->length++] = in[i]
#define PARAMETERS Writer *out, const unsigned char *in, long n

namespace codec {
// FIR-DAG: remark: kept {{.*}} (in `codec::fir<int>`)
template <typename T> void fir(PARAMETERS) { PUT; }
template void fir<int>(PARAMETERS);
} // namespace codec

static void inner(PARAMETERS) { PUT; }
static void helper(PARAMETERS) { inner(out, in, n); }
// INLINED-DAG: remark: kept {{.*}} (in `inner`)
void caller(PARAMETERS) { helper(out, in, n); }

// OTHER-DAG: remark: kept {{.*}} (in `other`)
void other(PARAMETERS) { PUT; }

__attribute__((annotate("ssa-skip"), always_inline)) static inline void marked(PARAMETERS) { PUT; }
void calls_marked(PARAMETERS) { marked(out, in, n); }

__attribute__((annotate("ssa-skip"))) void has_lambda(PARAMETERS) {
  [](PARAMETERS) __attribute__((noinline)) { PUT; }(out, in, n);
}
