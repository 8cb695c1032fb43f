; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<while;no-undef>,verify<ssa-structured><while>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<do-while;no-switch>,verify<ssa-structured><do-while;no-switch>' %s | lli -O0 | FileCheck %s --match-full-lines
; CHECK: 103 208

; A loop that is left through two different cases of a switch.
; It should be handled without lowering the switch first. Prints: 103 208
define i32 @scan(i32 %start) {
entry:
  br label %head
head:
  %i = phi i32 [ %start, %entry ], [ %next, %latch ]
  switch i32 %i, label %latch [
    i32 3, label %low
    i32 8, label %high
  ]
latch:
  %next = add i32 %i, 1
  br label %head
low:
  %low.code = add i32 %i, 100
  br label %done
high:
  %high.code = add i32 %i, 200
  br label %done
done:
  %result = phi i32 [ %low.code, %low ], [ %high.code, %high ]
  ret i32 %result
}

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @scan(i32 0)
  %r1 = call i32 @scan(i32 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1)
  ret i32 0
}
