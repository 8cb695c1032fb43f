; A run starts at any trip, so it may rely on nothing from before the loop that a slow path can change.
; RUN: %opt -passes='print<ssa-guards;force>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s --check-prefix=IR

declare void @grow(ptr)

; The call may free the object, so its field is loaded only once the stepper has done so again.
; CHECK-LABEL: @late_load:
; CHECK:         for each run, after 1 trip
; CHECK-NEXT:    test: %marked has run
; CHECK-NEXT:    then
; CHECK-NEXT:    load: *%p
; IR-LABEL:    @late_load(
; IR:          loop.round:
; IR:            %has.run.0 = phi i1 [ false, %loop.entry{{[0-9]*}} ], [ %has.run.2, %latch.copy{{[0-9]*}} ]
; IR:            %has.run.1 = phi i1 [ %has.run.0, %loop.copy{{[0-9]*}} ], [ false, %slow.copy{{[0-9]*}} ]
; IR:            %has.run.2 = phi i1 [ %has.run.1, %usual.copy{{[0-9]*}} ], [ true, %marked.copy{{[0-9]*}} ]
define void @late_load(ptr %p, ptr %a, i64 %due, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_due = icmp eq i64 %i, %due
  br i1 %is_due, label %slow, label %usual
slow:
  call void @grow(ptr %p)
  br label %usual
usual:
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %is_marked = icmp eq i32 %x, 0
  br i1 %is_marked, label %marked, label %latch
marked:
  %y = load i32, ptr %p
  store i32 %y, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The phi has the location's value before the loop, but not after the call.
; CHECK-LABEL: @stale_phi:
; CHECK:         load: *%p
define void @stale_phi(ptr %p, ptr %a, i64 %due, i64 %n) {
entry:
  %first = load i8, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %old = phi i8 [ %first, %entry ], [ %now, %latch ]
  %now = load i8, ptr %p
  %sum = add i8 %old, %now
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %sum, ptr %at
  %is_due = icmp eq i64 %i, %due
  br i1 %is_due, label %slow, label %latch
slow:
  call void @grow(ptr %p)
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The remainder is that of the run's own first trip, although the loop starts at zero.
; IR-LABEL:    @remainder(
; IR:          loop.ask:
; IR:            urem i64
; IR:          {{^}}loop:
; IR:            %trip = phi i64 [ 0,
define void @remainder(ptr noalias %a, ptr %key, i64 %size, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = urem i64 %i, %size
  %from = getelementptr inbounds i8, ptr %key, i64 %place
  %byte = load i8, ptr %from
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %byte, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The zero after the text waits for the end of the run only if the input is apart from it.
; CHECK-LABEL: @terminated:
; CHECK:         assume: the store to %end is overwritten unread
; CHECK:         test: 0 is not in [{{.*}}%in{{.*}}]
; IR-LABEL:    @terminated(
; IR:          loop.done:
; IR:            store i8 0, ptr %end
define void @terminated(ptr %text, ptr %in, i64 %due, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_due = icmp eq i64 %i, %due
  br i1 %is_due, label %slow, label %latch
slow:
  call void @grow(ptr %text)
  br label %latch
latch:
  %from = getelementptr inbounds i8, ptr %in, i64 %i
  %byte = load i8, ptr %from
  %at = getelementptr inbounds i8, ptr %text, i64 %i
  store i8 %byte, ptr %at
  %next = add nuw nsw i64 %i, 1
  %end = getelementptr inbounds i8, ptr %text, i64 %next
  store i8 0, ptr %end
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The guard makes the first trip's load too, and so knows that the check lets that trip through.
; CHECK-LABEL: @behind_assert:
; CHECK-NOT:     for each run
; CHECK:         test: icmp eq(*{{.*}}, 0) is false
; CHECK-NEXT:    then
; CHECK-NEXT:    load: *%sum
define void @behind_assert(ptr %sum, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %fails, label %latch
latch:
  %old = load i32, ptr %sum
  %new = add i32 %old, %x
  store i32 %new, ptr %sum
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
fails:
  call void @grow(ptr null)
  unreachable
exit:
  ret void
}

; The slow edge ends in the run. `%head` is read only on the other, so it may be null.
; CHECK-LABEL: @behind_border:
; CHECK:         test: icmp slt(%i, %k) is true
; CHECK-NEXT:    then
; CHECK-NEXT:    load: *%limit
define void @behind_border(ptr %a, ptr noalias %in, ptr %head, ptr %rest, i64 %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_inside = icmp slt i64 %i, %k
  br i1 %is_inside, label %inside, label %latch
inside:
  %from = getelementptr inbounds i8, ptr %in, i64 %i
  %byte = load i8, ptr %from
  br label %latch
latch:
  %limit = phi ptr [ %head, %inside ], [ %rest, %loop ]
  %x = phi i8 [ %byte, %inside ], [ 1, %loop ]
  %y = load i8, ptr %limit
  %sum = add i8 %x, %y
  %at = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %sum, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
