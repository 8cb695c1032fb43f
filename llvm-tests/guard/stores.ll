; Memory has a cell's value wherever it may be seen, and is written only if the original writes it.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

; CHECK-LABEL: @two_exits(
; CHECK:         %old.first = load i32, ptr %total
; CHECK:       {{^}}loop:
; CHECK-NOT:     ptr %total
; CHECK:       {{^}}loop.to.early:
; CHECK-NEXT:    store i32 %new, ptr %total
; CHECK:       {{^}}latch:
; CHECK-NOT:     ptr %total
; CHECK:       {{^}}latch.to.exit:
; CHECK-NEXT:    store i32 %new, ptr %total
define void @two_exits(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %early, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
early:
  ret void
exit:
  ret void
}

; CHECK-LABEL: @conditional(
; CHECK:       {{^}}then:
; CHECK-NEXT:    br label %latch
; CHECK:       {{^}}latch:
; CHECK-DAG:     [[VALUE:%.*]] = phi i32 {{.*}}[ %x, %then ]
; CHECK-DAG:     [[WRITTEN:%.*]] = phi i1 {{.*}}[ true, %then ]
; CHECK:       {{^}}latch.to.exit:
; CHECK-NEXT:    br i1 [[WRITTEN]], label %[[STORE:[^,]*]],
; CHECK:       {{^}}[[STORE]]:
; CHECK-NEXT:    store i32 [[VALUE]], ptr %total
define void @conditional(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %latch
then:
  store i32 %x, ptr %total
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @cursor(
; CHECK:         %length.first = load i64, ptr %p
; CHECK:       {{^}}loop:
; CHECK:         [[LENGTH:%.*]] = phi i64 [ %length.first, %loop.entry ], [ %longer, %loop ]
; CHECK:         %at = getelementptr inbounds i8, ptr %bytes, i64 [[LENGTH]]
; CHECK:       {{^}}loop.to.exit:
; CHECK-NEXT:    store i64 %longer, ptr %p
define void @cursor(ptr %p, ptr %bytes, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %length = load i64, ptr %p
  %longer = add i64 %length, 1
  store i64 %longer, ptr %p
  %at = getelementptr inbounds i8, ptr %bytes, i64 %length
  store i8 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Before each of these calls the store stays, and only the load goes.
; CHECK-LABEL: @call_unwinds(
; CHECK:       {{^}}loop:
; CHECK-NOT:     load i32, ptr %total
; CHECK:         store i32 %new, ptr %total
; CHECK-NEXT:    store i32 0, ptr %at
; CHECK-NEXT:    call void @unwinds()
define void @call_unwinds(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  store i32 0, ptr %at
  call void @unwinds()
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @call_never_returns(
; CHECK:       {{^}}loop:
; CHECK-NOT:     load i32, ptr %total
; CHECK:         store i32 %new, ptr %total
; CHECK-NEXT:    store i32 0, ptr %at
; CHECK-NEXT:    call void @may_not_return()
define void @call_never_returns(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  store i32 0, ptr %at
  call void @may_not_return()
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @call_reads(
; CHECK:       {{^}}loop:
; CHECK-NOT:     load i32, ptr %total
; CHECK:         store i32 %new, ptr %total
; CHECK-NEXT:    store i32 0, ptr %at
; CHECK-NEXT:    call void @reads()
define void @call_reads(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  store i32 0, ptr %at
  call void @reads()
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @call_writes(
; CHECK-NOT:     .copy
define void @call_writes(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  call void @writes()
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @unwinds() memory(none) willreturn
declare void @may_not_return() memory(none) nounwind
declare void @reads() memory(read) nosync nounwind willreturn
declare void @writes() nounwind willreturn
