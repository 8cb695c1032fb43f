// Each field keeps its value as a fragment, and what stays in memory keeps its place.
// RUN: clang --target=x86_64-linux-gnu -O2 -g -fno-discard-value-names -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=ssa-sroa -S %t.ll | FileCheck %s --check-prefixes=CHECK,DECLARED
// RUN: %opt -passes=declare-to-assign,ssa-sroa -S %t.ll | FileCheck %s --check-prefixes=CHECK,TRACKED

struct Pair {
  int first, second;
};

// CHECK-LABEL: @fields(
// CHECK: #dbg_value(i32 %x, ![[PAIR:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
// CHECK: #dbg_value(i32 7, ![[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
// CHECK: #dbg_value(i32 %x, ![[COPY:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
// CHECK: #dbg_value(i32 7, ![[COPY]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
// CHECK: [[PHI:%.*]] = phi i32
// CHECK-NEXT: #dbg_value(i32 [[PHI]], ![[COPY]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
int fields(int x, int c) {
  struct Pair pair = {x, 7}, copy = pair;
  if (c)
    copy.second = x;
  return copy.second;
}

// No instruction takes out the upper half, so an expression does.
// CHECK-LABEL: @unread_half(
// CHECK: #dbg_value(i64 %pair.coerce, !{{[0-9]+}}, !DIExpression(DW_OP_constu, 32, DW_OP_shr, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32)
// CHECK-NOT: lshr
int unread_half(struct Pair pair) {
  pair.first++;
  return pair.first;
}

struct Message {
  int kind;
  char text[60];
};

// CHECK-LABEL: @partly_promoted(
// DECLARED: #dbg_declare(ptr %message, ![[MESSAGE:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 32, 480)
// TRACKED: #dbg_assign(i1 poison, ![[MESSAGE:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 32, 480), !{{[0-9]+}}, ptr %message, !DIExpression()
// TRACKED: call void @llvm.memcpy
// TRACKED: #dbg_assign(i1 poison, ![[MESSAGE]], !DIExpression(DW_OP_LLVM_fragment, 32, 480), !{{[0-9]+}}, ptr %message,
// CHECK: #dbg_value(i32 3, ![[MESSAGE]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
void partly_promoted(struct Message *from, struct Message *to) {
  struct Message message = *from;
  message.kind = 3;
  *to = message;
}
