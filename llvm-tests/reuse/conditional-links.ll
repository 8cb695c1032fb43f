; What a conditional consumer promises under its condition must not reach the values that run without it.
; RUN: %opt -passes='ssa-reuse<force;no-versioning>' -S %s | FileCheck %s
; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s --check-prefix=VERSIONED

; CHECK-LABEL: @flags(
; CHECK:         %y0.carried{{.*}} = phi i32 [ %y0.first{{.*}}, %entry ], [ %y2, %latch ]
; CHECK:         %y2 = mul i32
define void @flags(ptr noalias %out, i32 %a, i32 %b, i1 %c) {
entry:
  br label %loop
loop:
  %x0 = phi i32 [ %a, %entry ], [ %x1, %latch ]
  %x1 = phi i32 [ %b, %entry ], [ %x2, %latch ]
  %x2 = load volatile i32, ptr %out
  %y0 = mul i32 %x0, %x0
  %y2 = mul i32 %x2, %x2
  br i1 %c, label %then, label %latch
then:
  %y1 = mul nsw i32 %x1, %x1
  store volatile i32 %y1, ptr %out
  br label %latch
latch:
  %sum = add i32 %y0, %y2
  store volatile i32 %sum, ptr %out
  br label %loop
}

; The type tag of %typed says nothing of %raw, which runs where %typed does not.
; CHECK-LABEL: @tags(
; CHECK:         %raw = load
define void @tags(ptr %a, ptr noalias %out, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr i32, ptr %a, i64 %i
  %ahead = getelementptr i32, ptr %here, i64 1
  %new = load i32, ptr %ahead
  store float 1.0, ptr %ahead, !tbaa !4
  %raw = load i32, ptr %here
  br i1 %c, label %then, label %latch
then:
  %typed = load i32, ptr %here, !tbaa !3
  br label %latch
latch:
  %old = phi i32 [ %raw, %loop ], [ %typed, %then ]
  %sum = add i32 %old, %new
  store i32 %sum, ptr %out
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; VERSIONED-LABEL: @dead_entry(
; VERSIONED:         %r.copy = phi i32 [ %s.copy, %loop.copy ]{{$}}
define void @dead_entry(ptr %a, ptr %out, i64 %n) {
entry:
  br label %loop
dead:
  br label %latch
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr i32, ptr %a, i64 %i
  %ahead = getelementptr i32, ptr %here, i64 1
  %old = load i32, ptr %here
  %new = load i32, ptr %ahead
  %s = xor i32 %old, %new
  br label %latch
latch:
  %r = phi i32 [ %s, %loop ], [ 0, %dead ]
  store i32 %r, ptr %out
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
