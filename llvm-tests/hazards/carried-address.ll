; No address with a stride is carried: LLVM's vectoriser would get its phi wrong.
; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s --implicit-check-not='phi ptr'
; CHECK: %index.carried = phi i64

define void @f(ptr %out, ptr %in, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %index = mul nsw i64 %i, %stride
  %here = getelementptr inbounds i64, ptr %in, i64 %index
  %old = load volatile i64, ptr %here
  %next.index = mul nsw i64 %next, %stride
  %ahead = getelementptr inbounds i64, ptr %in, i64 %next.index
  store i64 %old, ptr %ahead
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
