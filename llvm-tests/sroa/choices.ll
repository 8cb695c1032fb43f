; Loads and stores through a phi or a select of addresses.
; RUN: %opt -passes='ssa-sroa<preserve-cfg;check>' -S %s | FileCheck %s --check-prefixes=CHECK,KEEP --implicit-check-not=alloca
; RUN: %opt -passes='ssa-sroa<modify-cfg;check>' -S %s | FileCheck %s --check-prefixes=CHECK,BRANCH --implicit-check-not=alloca

; CHECK-LABEL: @store_through_select(
; CHECK:         [[A:%.*]] = select i1 %{{.*}}, i32 %x, i32 1
; CHECK:         ret i32 [[A]]
define i32 @store_through_select(i1 %c, i32 %x) {
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %b
  store i32 %x, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @swapped_buffers(
; CHECK:         phi i1
; CHECK-NOT:     {{load|store}}
define i32 @swapped_buffers(i32 %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  br label %loop
loop:
  %old = phi ptr [ %a, %entry ], [ %new, %loop ]
  %new = phi ptr [ %b, %entry ], [ %old, %loop ]
  %v = load i32, ptr %old
  %next = mul i32 %v, 3
  store i32 %next, ptr %new
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = load i32, ptr %a
  ret i32 %last
}

; CHECK-LABEL: @load_in_predecessor(
; CHECK:       other:
; CHECK-NEXT:    [[V:%.*]] = load i32, ptr %q
; CHECK:         phi i32 [ 1, %entry ], [ [[V]], %other ]
define i32 @load_in_predecessor(i1 %c, ptr %q) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %q, %other ]
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @safe_to_load(
; CHECK-NEXT:    [[V:%.*]] = load i32, ptr %q
; CHECK-NEXT:    select i1 %c, i32 [[V]], i32 1
define i32 @safe_to_load(i1 %c, ptr dereferenceable(4) %q) nofree nosync {
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %q, ptr %a
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @may_fault(
; KEEP-NEXT:     %a = alloca i32
; BRANCH:        br i1 %c, label %[[LOAD:.*]], label
; BRANCH:      [[LOAD]]:
; BRANCH-NEXT:   [[V:%.*]] = load i32, ptr
; BRANCH:        phi i32 [ [[V]], %[[LOAD]] ], [ 1, %0 ]
define i32 @may_fault(i1 %c, ptr %q) {
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %q, ptr %a
  %v = load i32, ptr %p
  ret i32 %v
}

; Storing back what was loaded would spread the poison of the upper half.
; CHECK-LABEL: @mixed_target(
; KEEP-COUNT-2:  alloca i32
; BRANCH:        phi i16
define i16 @mixed_target(i1 %c, i16 %low, i16 %high, i32 %x) {
  %a = alloca i32
  %b = alloca i32
  store i16 %low, ptr %a
  %a.2 = getelementptr i8, ptr %a, i64 2
  store i16 %high, ptr %a.2
  %p = select i1 %c, ptr %a, ptr %b
  store i32 %x, ptr %p
  %v = load i16, ptr %a
  ret i16 %v
}

; A branch would cost the loop more than the slot does.
; CHECK-LABEL: @dummy_target(
; CHECK:         %dummy = alloca i32
define void @dummy_target(ptr %first, i32 %n) {
entry:
  %dummy = alloca i32
  br label %loop
loop:
  %cursor = phi ptr [ %first, %entry ], [ %dummy, %loop ]
  store i32 %n, ptr %cursor
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @more()

; CHECK-LABEL: @chosen_index(
; CHECK:         select i1 %{{.*}}, i32 {{%y, i32 %x|%x, i32 %y}}
define i32 @chosen_index(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  store i32 %x, ptr %a
  %a.4 = getelementptr i8, ptr %a, i64 4
  store i32 %y, ptr %a.4
  %index = zext i1 %c to i64
  %p = getelementptr i32, ptr %a, i64 %index
  %v = load i32, ptr %p
  ret i32 %v
}

; The inner web loads an input of the outer one.
; CHECK-LABEL: @web_from_web(
; CHECK:         [[NEXT:%.*]] = select i1 %c, ptr %y, ptr %x
; CHECK:         load i32, ptr [[NEXT]]
define i32 @web_from_web(i1 %c, i1 %d, ptr %x, ptr %y) {
entry:
  %a = alloca i32
  %h = alloca ptr
  %k = alloca ptr
  store i32 1, ptr %a
  store ptr %x, ptr %h
  store ptr %y, ptr %k
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %latch ]
  %v = load i32, ptr %p
  br i1 %d, label %latch, label %exit
latch:
  %s = select i1 %c, ptr %k, ptr %h
  %next = load ptr, ptr %s
  br label %loop
exit:
  ret i32 %v
}

; The last input is out of bounds, and its load would run on the way to %exit too.
; CHECK-LABEL: @out_of_bounds(
; CHECK-COUNT-2: alloca i32
define i32 @out_of_bounds(i1 %c, i1 %d) {
entry:
  %a = alloca i32
  %b = alloca i32
  %before = getelementptr i8, ptr %b, i64 -4
  br i1 %c, label %join, label %other
other:
  br i1 %d, label %join, label %exit
join:
  %p = phi ptr [ %a, %entry ], [ %before, %other ]
  %v = load i32, ptr %p
  ret i32 %v
exit:
  ret i32 0
}

; A sanitizer would see the load of a slot that stays, whose lifetime need not have begun.
; CHECK-LABEL: @sanitized(
; CHECK-NEXT:    alloca i32
; CHECK:         load i32, ptr %p
define i32 @sanitized(i1 %c, ptr %q) sanitize_address {
  %a = alloca i32
  store volatile i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @entry_stays_whole(
; CHECK-COUNT-2: alloca i32
define void @entry_stays_whole(i1 %c, ptr %q) {
  %a = alloca i32
  %escaped = alloca i32
  %p = select i1 %c, ptr %a, ptr %q
  store i32 1, ptr %p
  call void (...) @llvm.localescape(ptr %escaped)
  ret void
}

declare void @llvm.localescape(...)
