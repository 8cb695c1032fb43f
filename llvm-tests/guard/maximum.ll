; A number whose first value is branched on shows by its last whether it has to be stored.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s

; CHECK-LABEL: @peak(
; CHECK:         [[FIRST:%.*]] = freeze i32 %most.first
; CHECK:         [[CHANGED:%.*]] = icmp ne i32 [[LAST:%.*]], [[FIRST]]
; CHECK-NEXT:    [[TEST:%.*]] = freeze i1 [[CHANGED]]
; CHECK-NEXT:    br i1 [[TEST]]
; CHECK:         store i32 [[LAST]], ptr %peak
define void @peak(ptr %peak, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr %in, i64 %i
  %sample = load i32, ptr %from
  %most = load i32, ptr %peak
  %is_more = icmp sgt i32 %sample, %most
  br i1 %is_more, label %raise, label %latch
raise:
  store i32 %sample, ptr %peak
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; This one may start undefined, and then a store of the same bits must still be made.
; CHECK-LABEL: @last(
; CHECK-NOT:     icmp ne
; CHECK:         phi i1
define i32 @last(ptr %last, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr %in, i64 %i
  %sample = load i32, ptr %from
  %old = load i32, ptr %last
  %is_positive = icmp sgt i32 %sample, 0
  br i1 %is_positive, label %keep, label %latch
keep:
  store i32 %sample, ptr %last
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %old
}
