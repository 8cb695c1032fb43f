; RUN: %opt -passes='ssa-mem2reg<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=alloca < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 1 1 1

; One conditional store of a value that is or may be poison; the path that skips it reads undef.
; That read must not become poison (keep the phi, or use undef).
define i32 @literal(i1 %write) {
entry:
  %cell = alloca i32
  br i1 %write, label %set, label %read
set:
  store i32 poison, ptr %cell
  br label %read
read:
  %bits = load i32, ptr %cell
  %none = and i32 %bits, 0
  %one = or i32 %none, 1
  ret i32 %one
}

define i32 @argument(i1 %write, i32 %unknown) {
entry:
  %cell = alloca i32
  br i1 %write, label %set, label %read
set:
  store i32 %unknown, ptr %cell
  br label %read
read:
  %bits = load i32, ptr %cell
  %none = and i32 %bits, 0
  %one = or i32 %none, 1
  ret i32 %one
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @literal(i1 false)
  %r1 = call i32 @argument(i1 false, i32 poison)
  %r2 = call i32 @argument(i1 true, i32 6)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}

; CHECK-LABEL: @literal(
; CHECK:         %none = and i32 undef, 0
; CHECK-LABEL: @argument(
; CHECK:         %cell.0 = phi i32 [ undef, %entry ], [ %unknown, %set ]
