; Neither copy is guarded again, as at the link, though each has a check left to drop.
; RUN: %opt -passes='ssa-guard<force;no-bounds>' -S < %s > %t.once
; RUN: %opt -passes=verify -S < %t.once > %t.same
; RUN: %opt -passes='ssa-guard<force>' -pass-remarks-missed=ssa-guard -S < %t.once 2>&1 > %t.twice | FileCheck %s
; RUN: diff %t.same %t.twice

; CHECK-COUNT-2: loop not studied: it is behind a guard already
define void @both(ptr %total, ptr %a, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  store i32 %new, ptr %at
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %bad
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

declare void @fail() noreturn
