// An inner loop's guard starts with one compare of the trips. LLVM cannot hoist the rest above that.
// RUN: %clang --target=x86_64-linux-gnu -O2 -S -emit-llvm -fno-discard-value-names %s -o - | FileCheck %s
// With a profile the trips are known, and the fast copy is not said to be cold.
// RUN: %clang --target=x86_64-linux-gnu -O2 -S -emit-llvm -Xclang -disable-llvm-passes %s -o - \
// RUN:   | sed -e '/^define/s/ {$/ !prof !99 {/' -e '$a !99 = !{!"function_entry_count", i64 1000}' \
// RUN:   | %opt -passes='default<O2>' -S | FileCheck %s --check-prefix=PROFILED --implicit-check-not=asm
// PROFILED: ssa.guard.done

struct Row {
  unsigned char *bytes;
  long length;
};

// CHECK:      br i1 %{{.*}}.guard, label %{{.*}}, !prof ![[SHORT:[0-9]+]]
// CHECK:      call i64 asm sideeffect "", "=r,0"
// CHECK:      vector.body:
// CHECK:      ![[SHORT]] = !{!"branch_weights", i32 1, i32 32}
void clear_triangle(struct Row **rows, long n) {
  for (long r = 0; r < n; r++) {
    struct Row *row = rows[r];
    for (long c = r; c < n; c++)
      row->bytes[c] += row->length;
  }
}
