; A sum that cannot overflow where its flag is read may still do so for its other users.
; RUN: %opt -passes='ssa-range-fold<checks>' -S %s | FileCheck %s
; RUN: %opt -passes=ssa-range-fold -S %s | FileCheck %s
; CHECK-NOT: add nuw
; CHECK:     call { i32, i1 } @llvm.uadd.with.overflow
; CHECK-NOT: add nuw

declare void @fail() noreturn

define i32 @f(i32 %a, i32 %n) {
entry:
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 1)
  %sum = extractvalue { i32, i1 } %pair, 0
  %is_small = icmp ult i32 %a, %n
  br i1 %is_small, label %check, label %exit
check:
  %overflows = extractvalue { i32, i1 } %pair, 1
  br i1 %overflows, label %bad, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret i32 %sum
}
