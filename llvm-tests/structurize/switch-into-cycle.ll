; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<while;no-undef>,verify<ssa-structured><while>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<do-while;no-switch>,verify<ssa-structured><do-while;no-switch>' %s | lli -O0 | FileCheck %s --match-full-lines
; CHECK: 26 30 0

; A switch enters a two-block cycle at either block (irreducible, like a resumed coroutine).
; It should be handled without lowering the switch first. Prints: 26 30 0
define i32 @resume(i32 %state) {
entry:
  switch i32 %state, label %done [
    i32 0, label %add
    i32 1, label %double
  ]
add:
  %a = phi i32 [ 5, %entry ], [ %doubled, %double ]
  %added = add i32 %a, 1
  br label %double
double:
  %d = phi i32 [ 3, %entry ], [ %added, %add ]
  %doubled = shl i32 %d, 1
  %small = icmp ult i32 %doubled, 20
  br i1 %small, label %add, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %doubled, %double ]
  ret i32 %result
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @resume(i32 0)
  %r1 = call i32 @resume(i32 1)
  %r2 = call i32 @resume(i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
