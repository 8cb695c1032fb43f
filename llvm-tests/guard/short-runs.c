// A short run of an inner loop pays for one compare. All else is behind it, where LLVM cannot hoist it.
// RUN: %clang --target=x86_64-linux-gnu -O2 -S -emit-llvm -fno-discard-value-names %s -o - | FileCheck %s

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
