; A loop that gains from both passes is copied once: ssa-reuse relies on the scopes of ssa-guard.
; RUN: %opt -passes='ssa-guard<force>,ssa-reuse<force>' -pass-remarks='ssa-(guard|reuse)' -S %s -o %t 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='run-time check'
; RUN: grep 'store i32' %t | count 2

; CHECK: kept 1 value in a register
; CHECK: reused mul
define void @squares(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  %old.square = mul i32 %old, %old
  %ahead = getelementptr inbounds i32, ptr %a, i64 %next
  %new = load i32, ptr %ahead
  %new.square = mul i32 %new, %new
  %sum = add i32 %old.square, %new.square
  %out = load ptr, ptr %p
  %slot = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %sum, ptr %slot
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
