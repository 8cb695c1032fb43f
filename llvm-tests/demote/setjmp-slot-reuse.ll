; RUN: %opt -passes='ssa-demote<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' phi ' < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RUN: %opt -passes='ssa-demote<phis;check>' %s | lli | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 7

; %kept looks dead on the path that ends in longjmp, yet is read after setjmp's second return.
; It must not share a stack slot with %scratch.
@context = global [64 x i64] zeroinitializer, align 16
@sink = global i32 0

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define i32 @guarded(i1 %flag) {
entry:
  br i1 %flag, label %other, label %arm
other:
  br label %arm
arm:
  %kept = phi i32 [ 7, %other ], [ 8, %entry ]
  %status = call i32 @_setjmp(ptr @context) returns_twice
  %first = icmp eq i32 %status, 0
  br i1 %first, label %work, label %recover
work:
  br i1 %flag, label %extra, label %leave
extra:
  br label %leave
leave:
  %scratch = phi i32 [ 500, %extra ], [ 600, %work ]
  store volatile i32 %scratch, ptr @sink
  call void @longjmp(ptr @context, i32 1)
  unreachable
recover:
  ret i32 %kept
}

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @guarded(i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  ret i32 0
}

; CHECK:         store i32 500, ptr %scratch.slot
; CHECK:         %kept.reload = load i32, ptr %kept.slot,
