// Windows exception handling as clang emits it.
// RUN: clang++ --target=x86_64-pc-windows-msvc -O1 -g -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --check-prefix=BEFORE < %t.ll
// RUN: %opt -passes='ssa-demote<check>' -S %t.ll -o %t.all.ll
// RUN: FileCheck %s --implicit-check-not=' phi ' < %t.all.ll
// RUN: llc %t.all.ll -o /dev/null
// RUN: %opt -passes='ssa-demote<phis;share=webs;check>' %t.ll | llc -o /dev/null
// RUN: %opt -passes='ssa-demote<eh-pads;check>' %t.ll | llc -o /dev/null

// BEFORE: = phi
// BEFORE: catchswitch
// CHECK: catchswitch

int step(int);

struct Guard {
  int &stage;
  ~Guard() { step(stage); }
};

int attempt(int count) {
  int stage = 0;
  for (int i = 0; i < count; i++) {
    try {
      stage = step(stage);
      try {
        Guard guard{stage};
        stage = step(stage + 1);
        stage += step(i);
      } catch (int) {
        stage = step(stage);
      }
    } catch (...) {
      stage *= step(stage);
    }
  }
  return stage;
}
