; Nothing is taken for granted that the guard has not tested.
; RUN: %opt -passes='ssa-guard<force;no-runs;no-cleanup>' -S %s | FileCheck %s

declare void @fail() noreturn
declare void @unmap(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.assume(i1)

; Only the destination of the copy is apart from the counter. Its source holds it.
; CHECK-LABEL: @copied_counter(
; CHECK:       {{^}}loop:
; CHECK:         store i64 %more_one, ptr %record, align {{[48]$}}
; CHECK:         call void @llvm.memcpy{{.*}} i1 false){{$}}
define void @copied_counter(ptr %record, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %count = load i64, ptr %record
  %more_one = add i64 %count, 1
  store i64 %more_one, ptr %record
  %to = getelementptr [24 x i8], ptr %out, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %record, i64 24, i1 false)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A byte shifted by 36 is over the limit.
; CHECK-LABEL: @wide_shift(
; CHECK-NOT:     br i1 true
define void @wide_shift(ptr %in, i64 %n, i64 %places) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i8, ptr %in, i64 %i
  %byte = load i8, ptr %from
  %wide = zext i8 %byte to i64
  %scaled = shl i64 %wide, %places
  %fits = icmp ult i64 %scaled, 1000000000000
  br i1 %fits, label %latch, label %bad
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; The call may take away the page of the later field, and with it that of the one between.
; CHECK-LABEL: @shrunk(
; CHECK-NOT:     .first
define void @shrunk(ptr %p, ptr %out, i1 %wanted, i64 %n) {
entry:
  %middle = getelementptr i8, ptr %p, i64 8
  %last = getelementptr i8, ptr %p, i64 16
  store i8 1, ptr %last
  call void @unmap(ptr %middle)
  store i8 2, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %wanted, label %copy, label %latch
copy:
  %v = load i8, ptr %middle
  %to = getelementptr i8, ptr %out, i64 %i
  store i8 %v, ptr %to
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; What held before the outer loop need not hold after its call.
; CHECK-LABEL: @freed_between(
; CHECK-NOT:     .first
define void @freed_between(ptr %p, ptr %out, i64 %n) nosync {
entry:
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p, i64 8) ]
  br label %outer
outer:
  %k = phi i64 [ 0, %entry ], [ %k.next, %free ]
  %is_first = icmp eq i64 %k, 0
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %latch ]
  br i1 %is_first, label %copy, label %latch
copy:
  %v = load i8, ptr %p
  %to = getelementptr i8, ptr %out, i64 %i
  store i8 %v, ptr %to
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %free
free:
  call void @unmap(ptr %p)
  %k.next = add i64 %k, 1
  %again = icmp ult i64 %k.next, 3
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; Such a pointer has no address to compare.
; CHECK-LABEL: @swift(
; CHECK-NOT:     ptrtoint
define void @swift(ptr swifterror %error, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load ptr, ptr %error
  %to = getelementptr ptr, ptr %out, i64 %i
  store ptr %v, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
