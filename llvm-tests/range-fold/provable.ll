; The loops that rustc makes of five functions, and a near miss of each that keeps its check.
; RUN: %opt -passes='ssa-range-fold<checks>' -S %s | FileCheck %s
; RUN: %opt -passes=ssa-range-fold -S %s | FileCheck %s

declare void @fail() noreturn
declare i1 @test(i64)

; v[i * 8 + 3] for i in 0..n / 8
; CHECK-LABEL: @every_eighth(
; CHECK-NOT:     @fail
define void @every_eighth(i64 %n) {
entry:
  %count = lshr i64 %n, 3
  %none = icmp eq i64 %count, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %first = shl nuw i64 %i, 3
  %at = or disjoint i64 %first, 3
  %fits = icmp ult i64 %at, %n
  br i1 %fits, label %latch, label %bad
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; v[i * 8 + 8]
; CHECK-LABEL: @past_the_eighth(
; CHECK:         br i1 %fits,
define void @past_the_eighth(i64 %n) {
entry:
  %count = lshr i64 %n, 3
  %none = icmp eq i64 %count, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %first = shl nuw i64 %i, 3
  %at = add nuw i64 %first, 8
  %fits = icmp ult i64 %at, %n
  br i1 %fits, label %latch, label %bad
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; v[low + (high - low) / 2] while low < high
; CHECK-LABEL: @search(
; CHECK-NOT:     @fail
define void @search(i64 %n) {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %low.next, %latch ]
  %high = phi i64 [ %n, %entry ], [ %high.next, %latch ]
  %gap = sub nuw i64 %high, %low
  %half = lshr i64 %gap, 1
  %middle = add i64 %half, %low
  %fits = icmp ult i64 %middle, %n
  br i1 %fits, label %latch, label %bad
latch:
  %is.less = call i1 @test(i64 %middle)
  %above = add nuw i64 %middle, 1
  %low.next = select i1 %is.less, i64 %above, i64 %low
  %high.next = select i1 %is.less, i64 %high, i64 %middle
  %more = icmp ult i64 %low.next, %high.next
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; while low <= high
; CHECK-LABEL: @search_until_crossed(
; CHECK:         br i1 %fits,
define void @search_until_crossed(i64 %n) {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %low.next, %latch ]
  %high = phi i64 [ %n, %entry ], [ %high.next, %latch ]
  %gap = sub nuw i64 %high, %low
  %half = lshr i64 %gap, 1
  %middle = add i64 %half, %low
  %fits = icmp ult i64 %middle, %n
  br i1 %fits, label %latch, label %bad
latch:
  %is.less = call i1 @test(i64 %middle)
  %above = add nuw i64 %middle, 1
  %low.next = select i1 %is.less, i64 %above, i64 %low
  %high.next = select i1 %is.less, i64 %high, i64 %middle
  %more = icmp ule i64 %low.next, %high.next
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; v[kept], where kept grows on some trips of i in 0..n
; CHECK-LABEL: @compact(
; CHECK-NOT:     @fail
define void @compact(i64 %n) {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %kept = phi i64 [ 0, %entry ], [ %kept.next, %latch ]
  %next = add nuw i64 %i, 1
  %keeps = call i1 @test(i64 %i)
  br i1 %keeps, label %check, label %latch
check:
  %fits = icmp ult i64 %kept, %n
  br i1 %fits, label %keep, label %bad
keep:
  %grown = add nuw i64 %kept, 1
  br label %latch
latch:
  %kept.next = phi i64 [ %grown, %keep ], [ %kept, %loop ]
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; kept starts ahead of i
; CHECK-LABEL: @compact_from_one(
; CHECK:         br i1 %fits,
define void @compact_from_one(i64 %n) {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %kept = phi i64 [ 1, %entry ], [ %kept.next, %latch ]
  %next = add nuw i64 %i, 1
  %keeps = call i1 @test(i64 %i)
  br i1 %keeps, label %check, label %latch
check:
  %fits = icmp ult i64 %kept, %n
  br i1 %fits, label %keep, label %bad
keep:
  %grown = add nuw i64 %kept, 1
  br label %latch
latch:
  %kept.next = phi i64 [ %grown, %keep ], [ %kept, %loop ]
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; v[at], where at falls from i to no less than 0
; CHECK-LABEL: @insertion_sort(
; CHECK-NOT:     @fail
define void @insertion_sort(i64 %n) {
entry:
  %some = icmp ugt i64 %n, 1
  br i1 %some, label %outer, label %exit
outer:
  %i = phi i64 [ 1, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %at = phi i64 [ %i, %outer ], [ %before, %move ]
  %before = add i64 %at, -1
  %fits = icmp ult i64 %before, %n
  br i1 %fits, label %compare, label %bad
compare:
  %is.greater = call i1 @test(i64 %before)
  br i1 %is.greater, label %move, label %place
move:
  %is.first = icmp eq i64 %before, 0
  br i1 %is.first, label %place, label %inner
place:
  %last = phi i64 [ %at, %compare ], [ 0, %move ]
  %last.fits = icmp ult i64 %last, %n
  br i1 %last.fits, label %latch, label %bad
latch:
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %outer
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; at goes one step too far
; CHECK-LABEL: @insertion_below_zero(
; CHECK:         br i1 %fits,
define void @insertion_below_zero(i64 %n) {
entry:
  %some = icmp ugt i64 %n, 1
  br i1 %some, label %outer, label %exit
outer:
  %i = phi i64 [ 1, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %at = phi i64 [ %i, %outer ], [ %before, %move ]
  %before = add i64 %at, -1
  %fits = icmp ult i64 %before, %n
  br i1 %fits, label %compare, label %bad
compare:
  %is.greater = call i1 @test(i64 %before)
  br i1 %is.greater, label %move, label %place
move:
  %is.first = icmp eq i64 %at, 0
  br i1 %is.first, label %place, label %inner
place:
  %last = phi i64 [ %at, %compare ], [ 0, %move ]
  %last.fits = icmp ult i64 %last, %n
  br i1 %last.fits, label %latch, label %bad
latch:
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %outer
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; v[left] and v[right] while left < right, from 0 and n - 1
; CHECK-LABEL: @is_palindrome(
; CHECK-NOT:     @fail
define void @is_palindrome(i64 %n) {
entry:
  %last = add nsw i64 %n, -1
  %short = icmp ult i64 %n, 2
  br i1 %short, label %exit, label %loop
loop:
  %left = phi i64 [ 0, %entry ], [ %left.next, %latch ]
  %right = phi i64 [ %last, %entry ], [ %right.next, %latch ]
  %is.past = icmp eq i64 %left, %n
  br i1 %is.past, label %bad, label %second
second:
  %fits = icmp ult i64 %right, %n
  br i1 %fits, label %latch, label %bad
latch:
  %left.next = add nuw i64 %left, 1
  %right.next = add nsw i64 %right, -1
  %more = icmp ult i64 %left.next, %right.next
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; right wraps below 0 if n is 1
; CHECK-LABEL: @palindrome_that_wraps(
; CHECK:         br i1 %fits,
define void @palindrome_that_wraps(i64 %n) {
entry:
  %last = add nsw i64 %n, -1
  %short = icmp ult i64 %n, 1
  br i1 %short, label %exit, label %loop
loop:
  %left = phi i64 [ 0, %entry ], [ %left.next, %latch ]
  %right = phi i64 [ %last, %entry ], [ %right.next, %latch ]
  %is.past = icmp eq i64 %left, %n
  br i1 %is.past, label %bad, label %second
second:
  %fits = icmp ult i64 %right, %n
  br i1 %fits, label %latch, label %bad
latch:
  %left.next = add nuw i64 %left, 1
  %right.next = add nsw i64 %right, -1
  %more = icmp ult i64 %left.next, %right.next
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}
