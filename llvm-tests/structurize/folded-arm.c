// RUN: clang -g -S -emit-llvm -Xclang -disable-O0-optnone %s -o - \
// RUN:   | %opt -passes='mem2reg,ssa-structurize<flow>' -S | FileCheck %s

// Once the arm is gone, a debugger must not show 7.
// CHECK: #dbg_value(i32 7, [[NOTE:![0-9]+]]
// CHECK: #dbg_value(i32 poison, [[NOTE]]
// CHECK: select
int pick(int a, int c) {
  int result = 1, note = 7;
  if (c) {
    note = 9;
    result = a + 2;
  }
  return result;
}
