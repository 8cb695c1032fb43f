; A value from before the loop stands in for one inside it only if it is as good.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

declare void @fail() noreturn

; The store gives the memory another type, which the loop then reads.
; CHECK-LABEL: @retyped(
; CHECK:         %v.first = load i64, ptr %p
; CHECK:       {{^}}loop:
; CHECK:         trunc i64 %v.first to i8
define i64 @retyped(ptr %p, ptr %q, ptr %out, i64 %n) {
entry:
  %old = load i64, ptr %p, !tbaa !3
  store i64 5, ptr %q, !tbaa !4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i64, ptr %p, !tbaa !4
  %byte = trunc i64 %v to i8
  %to = getelementptr i8, ptr %out, i64 %i
  store i8 %byte, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %old
}

; The earlier load is poison if the byte is over 1.
; CHECK-LABEL: @ranged(
; CHECK:       {{^}}loop:
; CHECK:         store i8 %v.first, ptr %to
define i8 @ranged(ptr %p, ptr %out, i64 %n) {
entry:
  %old = load i8, ptr %p, !range !5
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  %to = getelementptr i8, ptr %out, i64 %i
  store i8 %v, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %old
}

; The guard computes the product itself, since the other does not dominate it.
; CHECK-LABEL: @from_dead_code(
; CHECK:         mul i64 %a, %b
; CHECK:       {{^}}dead:
define void @from_dead_code(ptr %out, i64 %a, i64 %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %length = mul i64 %a, %b
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %bad
dead:
  %same = mul i64 %a, %b
  br label %latch
latch:
  %either = phi i64 [ %i, %loop ], [ %same, %dead ]
  store i64 %either, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; The fast copy adds without nsw, so the guard must test that sum and not %sum.
; CHECK-LABEL: @thawed(
; CHECK:         [[OWN:%.*]] = add i8 %a, %b
; CHECK:         br i1 {{.*}}, label %loop.entry
define i8 @thawed(i8 noundef %a, i8 noundef %b) {
entry:
  %sum = add nsw i8 %a, %b
  br label %loop
loop:
  %i = phi i8 [ 10, %entry ], [ %next, %latch ]
  %last = phi i8 [ %sum, %entry ], [ %i, %latch ]
  %again = add nsw i8 %a, %b
  %frozen = freeze i8 %again
  %fits = icmp ule i8 %frozen, %i
  br i1 %fits, label %latch, label %bad
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 74
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret i8 %last
}

!0 = !{!"root"}
!1 = !{!"long", !0}
!2 = !{!"long long", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i8 0, i8 2}
