; Arithmetic that would wrap makes the guard fail, whatever the flags of trips that never run.
; RUN: %opt -passes='ssa-guard<force;trace>' %s -o %t.bc
; RUN: lli %t.bc 5 2 9 | FileCheck %s --check-prefix=FAST
; RUN: lli %t.bc 5 2 8 | FileCheck %s --check-prefix=SLOW
; The last index would be 4 * 2^62, and then 2^32 * 2^32.
; RUN: lli %t.bc 5 4611686018427387904 9 | FileCheck %s --check-prefix=SLOW
; RUN: lli %t.bc 4294967297 4294967296 9 | FileCheck %s --check-prefix=SLOW
; FAST: guard 0 passed: 1
; SLOW: guard 0 passed: 0

define void @strided(i64 %n, i64 %stride, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul nuw nsw i64 %i, %stride
  %fits = icmp ult i64 %index, %length
  br i1 %fits, label %latch, label %bad
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @exit(i32 0)
  unreachable
exit:
  ret void
}

define void @ssa_guard_trace(ptr %function, i32 %guard, i32 %has_passed) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %guard, i32 %has_passed)
  call i32 @fflush(ptr null)
  ret void
}

define i64 @argument(ptr %argv, i64 %number) {
  %at = getelementptr ptr, ptr %argv, i64 %number
  %text = load ptr, ptr %at
  %value = call i64 @atoll(ptr %text)
  ret i64 %value
}

define i32 @main(i32 %argc, ptr %argv) {
  %n = call i64 @argument(ptr %argv, i64 1)
  %stride = call i64 @argument(ptr %argv, i64 2)
  %length = call i64 @argument(ptr %argv, i64 3)
  call void @strided(i64 %n, i64 %stride, i64 %length)
  ret i32 0
}

@format = constant [21 x i8] c"guard %d passed: %d\0A\00"
declare i64 @atoll(ptr)
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)
declare void @exit(i32) noreturn
