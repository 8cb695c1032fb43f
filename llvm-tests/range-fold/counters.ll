; A counter that stands still on its last trip gets a plain step on the back edge.
; RUN: %opt -passes='ssa-range-fold<checks>' -S %s | FileCheck %s
; RUN: %opt -passes=ssa-range-fold -pass-remarks=ssa-range-fold -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=counter

; REMARK-COUNT-4: the counter steps alike on every trip that goes on

; The new step may wrap on the last trip, so it has no flag, and the exit keeps the old one.
; CHECK-LABEL: @upward(
; CHECK:         %i = phi i8 [ %first, %entry ], [ %i.next, %loop ]
; CHECK:         %i.next = add i8 %i, 1
; CHECK:         br i1 %done, label %exit, label %loop
; CHECK:         ret i8 %next
define i8 @upward(i8 %first, i8 %n, i8 %m) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %loop ]
  %done = icmp uge i8 %i, %n
  %more = xor i1 %done, true
  %step = zext i1 %more to i8
  %next = add nuw i8 %i, %step
  %beyond = icmp ugt i8 %next, %n
  %stop = or i1 %done, %beyond
  br i1 %stop, label %exit, label %loop
exit:
  ret i8 %next
}

; CHECK-LABEL: @downward(
; CHECK:         %i = phi i8 [ %first, %entry ], [ %i.next, %loop ]
; CHECK:         %i.next = add i8 %i, -1
; CHECK:         br i1 %more, label %loop, label %exit
define i8 @downward(i8 %first, i8 %n, i8 %m) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %loop ]
  %more = icmp sgt i8 %i, %n
  %step = sext i1 %more to i8
  %next = add nsw i8 %i, %step
  %within = icmp sge i8 %next, %n
  %stay = select i1 %more, i1 %within, i1 false
  br i1 %stay, label %loop, label %exit
exit:
  ret i8 %next
}

; A longer step can pass the bound, so the second test stays.
; CHECK-LABEL: @by_two(
; CHECK:         %i = phi i8 [ %first, %entry ], [ %i.next, %loop ]
; CHECK:         %i.next = add i8 %i, 2
; CHECK:         %beyond = icmp ugt i8 %i.next, %n
; CHECK:         br i1 %stop,
define i8 @by_two(i8 %first, i8 %n, i8 %m) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %loop ]
  %done = icmp uge i8 %i, %n
  %sum = add nuw i8 %i, 2
  %next = select i1 %done, i8 %i, i8 %sum
  %beyond = icmp ugt i8 %next, %n
  %stop = select i1 %done, i1 true, i1 %beyond
  br i1 %stop, label %exit, label %loop
exit:
  ret i8 %next
}

; CHECK-LABEL: @two_bounds(
; CHECK:         %i = phi i8 [ %first, %entry ], [ %i.next, %loop ]
; CHECK:         %beyond = icmp ugt i8 %i.next, %m
; CHECK:         br i1 %stop,
define i8 @two_bounds(i8 %first, i8 %n, i8 %m) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %loop ]
  %done = icmp uge i8 %i, %n
  %more = xor i1 %done, true
  %step = zext i1 %more to i8
  %next = add nuw i8 %i, %step
  %beyond = icmp ugt i8 %next, %m
  %stop = or i1 %done, %beyond
  br i1 %stop, label %exit, label %loop
exit:
  ret i8 %next
}

; The back edge may be taken with either step.
; CHECK-LABEL: @may_stand_still(
; CHECK-NOT:     %i.next
; CHECK:         br i1 %stop,
define i8 @may_stand_still(i8 %first, i8 %n, i8 %m) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %first, %entry ], [ %next, %loop ]
  %done = icmp uge i8 %i, %n
  %more = xor i1 %done, true
  %step = zext i1 %more to i8
  %next = add nuw i8 %i, %step
  %beyond = icmp ugt i8 %next, %m
  %stop = and i1 %done, %beyond
  br i1 %stop, label %exit, label %loop
exit:
  ret i8 %next
}
