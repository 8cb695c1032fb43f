; indvars leaves this where it has moved a check out of an inner loop. The length may be poison, so
; the guard and both copies get the same frozen one.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

; CHECK:      [[LENGTH:%[0-9]+]] = freeze i64 %length
; CHECK-NOT:  %length
; CHECK:      call i64 @llvm.umax.i64(i64 [[LENGTH]], i64 %i)
; CHECK:      br i1 true, label %body
; CHECK-NOT:  %length
define void @rows(ptr %out, i64 %length, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %most = call i64 @llvm.umax.i64(i64 %length, i64 range(i64 0, 4) %i)
  %room = sub i64 %most, %i
  %left = freeze i64 %room
  %fits = icmp ugt i64 %left, 7
  br i1 %fits, label %body, label %fail
body:
  %wide = zext i64 %i to i256
  %least = call i256 @llvm.umin.i256(i256 %wide, i256 9)
  %not.thawed = freeze i256 %least
  store volatile i64 %left, ptr %out
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
fail:
  call void @llvm.trap()
  unreachable
exit:
  ret void
}

declare i64 @llvm.umax.i64(i64, i64)
declare i256 @llvm.umin.i256(i256, i256)
declare void @llvm.trap()
