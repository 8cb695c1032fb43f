; A load moves ahead of its loop only where it cannot fault, and promises no more than is known.
; RUN: %opt -passes='ssa-guard<force;no-runs;no-cleanup>' -S %s | FileCheck %s

; CHECK-LABEL: @two_pointers_deep(
; CHECK:         %inner.first = load ptr, ptr %p
; CHECK:         %a.first = load ptr, ptr %inner.first
; CHECK:       {{^}}loop:
; CHECK-NOT:     load
; CHECK:         %at = getelementptr inbounds i32, ptr %a.first, i64 %i
; CHECK:       {{^}}loop.copy:
; CHECK:         %inner.copy = load ptr, ptr %p
define void @two_pointers_deep(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %inner = load ptr, ptr %p
  %a = load ptr, ptr %inner
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @under_a_condition(
; CHECK-NOT:     .copy
define void @under_a_condition(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %then, label %latch
then:
  %y = load i32, ptr %p, !noundef !0
  store i32 %y, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The load may now run where the original would not have, so its metadata goes.
; CHECK-LABEL: @dereferenceable(
; CHECK:         %y.first = load i32, ptr %p, align 1{{$}}
; CHECK:         %y.copy = load i32, ptr %p, align 4, !tbaa {{.*}}, !range {{.*}}, !noundef
define void @dereferenceable(ptr dereferenceable(4) %p, ptr %a, i64 %n) nofree nosync {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %then, label %latch
then:
  %y = load i32, ptr %p, !tbaa !2, !range !1, !noundef !0
  store i32 %y, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @after_a_call_that_may_leave(
; CHECK-NOT:     .copy
define void @after_a_call_that_may_leave(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @may_leave()
  %y = load i32, ptr %p
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @after_a_check(
; CHECK-NOT:     load
; CHECK:         icmp {{.*}} %length
; CHECK-NOT:     load
; CHECK:         br i1 {{.*}}, label %loop.copy.entry
; CHECK:         %y.first = load i32, ptr %p
define void @after_a_check(ptr %p, ptr %a, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %bad
latch:
  %y = load i32, ptr %p
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; The inner loop may run no trip.
; CHECK-LABEL: @in_an_inner_loop(
; CHECK-NOT:     load
; CHECK:         icmp eq i64 %m, 0
; CHECK-NOT:     load
; CHECK:         br i1 {{.*}}, label %loop.copy.entry
; CHECK:         %y.first = load i32, ptr %p
; CHECK:       {{^}}loop:
define void @in_an_inner_loop(ptr %p, ptr %a, i64 %n, i64 %m) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_empty = icmp eq i64 %m, 0
  br i1 %is_empty, label %latch, label %inner
inner:
  %j = phi i64 [ 0, %loop ], [ %j.next, %inner ]
  %y = load i32, ptr %p
  %at = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %at
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, %m
  br i1 %j.done, label %latch, label %inner
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @fail() noreturn
declare void @may_leave() memory(none)

!0 = !{}
!1 = !{i32 1, i32 9}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"root"}
