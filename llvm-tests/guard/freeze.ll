; A check is dropped through a `freeze` only if nothing but flags and arguments could make its operand poison.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

declare void @fail() noreturn

; The fast copy loses those flags, and the other keeps its `freeze`.
; CHECK-LABEL: @flags(
; CHECK:       {{^}}loop:
; CHECK:         %index = add i64 %i, 3
; CHECK:         br i1 true, label %latch, label %bad
; CHECK:         %next = add i64 %i, 1
; CHECK:         %frozen.copy = freeze i64 %index.copy
; CHECK:         icmp ult i64 %frozen.copy, %length
define void @flags(i64 noundef %first, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %latch ]
  %index = add nuw i64 %i, 3
  %frozen = freeze i64 %index
  %fits = icmp ult i64 %frozen, %length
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

; The argument may be undef or poison, so the guard and the loop get the same frozen one.
; CHECK-LABEL: @argument(
; CHECK:         [[FIRST:%[0-9]+]] = freeze i64 %first
; CHECK-NOT:     %first
; CHECK:         phi i64 [ [[FIRST]],
; CHECK:         br i1 true, label %latch
define void @argument(i64 %first, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %latch ]
  %index = add nuw i64 %i, 3
  %frozen = freeze i64 %index
  %fits = icmp ult i64 %frozen, %length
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

; A shift by too much is poison without any flag.
; CHECK-LABEL: @shift(
; CHECK-NOT:     .copy
; CHECK:         br i1 %fits,
define void @shift(i64 noundef %first, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = lshr i64 %i, %first
  %frozen = freeze i64 %index
  %fits = icmp ult i64 %frozen, %length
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

; It is not poison, but each use may see another number.
; CHECK-LABEL: @undefined(
; CHECK-NOT:     .copy
; CHECK:         br i1 %fits,
define void @undefined(i64 noundef %first, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %latch ]
  %index = add i64 %i, undef
  %frozen = freeze i64 %index
  %fits = icmp ult i64 %frozen, %length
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
