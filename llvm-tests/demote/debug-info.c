// A variable is described as being in its slot, until another value takes that over.
// RUN: clang -O0 -g -fno-discard-value-names -Xclang -disable-O0-optnone -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='ssa-mem2reg,ssa-demote<check>' -S %t.ll -o %t.out.ll
// RUN: FileCheck %s < %t.out.ll
// RUN: llc -O0 -filetype=obj %t.out.ll -o - | llvm-dwarfdump --name=first - | FileCheck %s --check-prefix=DWARF

// The code is the same without debug info.
// RUN: opt -passes=strip -S < %t.out.ll | grep -v '^!' > %t.with.ll
// RUN: %opt -passes='strip,ssa-mem2reg,ssa-demote,strip' -S < %t.ll | grep -v '^!' | diff %t.with.ll -

// CHECK:      store i32 %call, ptr [[SLOT:%[a-z.]*]]
// CHECK-NEXT: #dbg_value(ptr [[SLOT]], [[FIRST:![0-9]+]], !DIExpression(DW_OP_deref)
// CHECK:      if.end:
// CHECK:      store i32 {{%.*}}, ptr [[SLOT]]
// CHECK-DAG:  #dbg_value(ptr poison, [[FIRST]],
// CHECK-DAG:  #dbg_value(ptr [[SLOT]], [[SECOND:![0-9]+]], !DIExpression(DW_OP_deref)
// CHECK-DAG:  [[FIRST]] = !DILocalVariable(name: "first"
// CHECK-DAG:  [[SECOND]] = !DILocalVariable(name: "second"
// DWARF: DW_OP_{{breg|fbreg}}

int get(int);

int two(void) {
  int first = get(0);
  if (get(1))
    get(first);
  int second = get(2);
  if (get(3))
    get(4);
  return second;
}
