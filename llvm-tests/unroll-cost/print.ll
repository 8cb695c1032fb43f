; RUN: %opt -passes='print<ssa-unroll-cost>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines
; RUN: %opt -passes='print<ssa-unroll-cost><max-trips=3>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=BOUND
; RUN: not %opt -passes='print<ssa-unroll-cost;max-trips=many>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=BAD
; BOUND-COUNT-2: more trips than max-trips=3
; BAD: 'max-trips=many' is malformed; write max-trips=N

@weights = constant [4 x i32] [i32 0, i32 1, i32 0, i32 5]

; Of the two multiplications that run, one is by 1. Both stores stay.
; CHECK:      Unroll cost for @table:
; CHECK-NEXT:   loop %head: trips=4 rolled={{[0-9]+}} unrolled=3
; CHECK-NEXT:     %slot folds in 4 of 4 trips
; CHECK-NEXT:     %weight folds in 4 of 4 trips
; CHECK-NEXT:     %skip folds in 4 of 4 trips
; CHECK-NEXT:     the branch in %head folds in 4 of 4 trips
; CHECK-NEXT:     %term folds in 1 of 4 trips
; CHECK-NEXT:     the branch in %work folds in 2 of 4 trips
; CHECK-NEXT:     %next folds in 4 of 4 trips
; CHECK-NEXT:     %more folds in 4 of 4 trips
; CHECK-NEXT:     the branch in %latch folds in 4 of 4 trips
define void @table(i32 %x, ptr %out) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %slot = getelementptr i32, ptr @weights, i64 %i
  %weight = load i32, ptr %slot
  %skip = icmp eq i32 %weight, 0
  br i1 %skip, label %latch, label %work
work:
  %term = mul i32 %x, %weight
  store i32 %term, ptr %out
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %head, label %exit
exit:
  ret void
}

; CHECK-NEXT: Unroll cost for @unknown_start:
; CHECK-NEXT:   loop %known: trips=8 rolled={{[0-9]+}} unrolled={{[0-9]+}}
; CHECK:        loop %unknown: no constant trip count
define void @unknown_start(i32 %start, i32 %n) {
entry:
  %end = add i32 %start, 8
  br label %known
known:
  %i = phi i32 [ %start, %entry ], [ %i.next, %known ]
  %i.next = add i32 %i, 1
  %i.more = icmp ne i32 %i.next, %end
  br i1 %i.more, label %known, label %unknown
unknown:
  %j = phi i32 [ 0, %known ], [ %j.next, %unknown ]
  %j.next = add i32 %j, 1
  %j.more = icmp ne i32 %j.next, %n
  br i1 %j.more, label %unknown, label %exit
exit:
  ret void
}
