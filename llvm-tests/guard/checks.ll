; Checks leave the fast copy, and stay in the other.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

; CHECK-LABEL: @index(
; CHECK:       {{^}}loop:
; CHECK:         br i1 true, label %latch, label %bad
; CHECK:         br i1 %fits.copy, label %latch.copy, label %bad
define void @index(i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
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

; CHECK-LABEL: @overflow(
; CHECK:       {{^}}loop:
; CHECK:         br i1 false, label %bad, label %latch
define void @overflow(i64 %n, i64 %first) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %first, i64 %i)
  %wraps = extractvalue { i64, i1 } %pair, 1
  br i1 %wraps, label %bad, label %latch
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

; CHECK-LABEL: @data(
; CHECK-NOT:     .copy
define void @data(ptr %a, i64 %n, i32 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %fits = icmp ult i32 %x, %length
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

; The original may never branch on %fits, so it may be poison.
; CHECK-LABEL: @poison(
; CHECK-NOT:     br i1
; CHECK:         freeze i1 %fits
; CHECK:       {{^}}loop:
define void @poison(i64 %n, i1 %fits) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_odd = trunc i64 %i to i1
  br i1 %is_odd, label %then, label %latch
then:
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
