; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<while;no-undef>,verify<ssa-structured><while>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<do-while;no-switch>,verify<ssa-structured><do-while;no-switch>' %s | lli -O0 | FileCheck %s --match-full-lines
; CHECK: 44 48

; In an irreducible cycle, %fork branches to both entries, and only one of those edges is rerouted.
; The phi on the other edge must keep its value. Prints: 44 48
define i32 @walk(i1 %side) {
entry:
  br i1 %side, label %stride, label %align
align:
  %a = phi i32 [ 1, %entry ], [ %a.next, %fork ], [ %s.next, %stride ]
  %a.next = add i32 %a, 1
  br label %fork
fork:
  %low = and i32 %a.next, 3
  %ragged = icmp ne i32 %low, 0
  br i1 %ragged, label %align, label %stride
stride:
  %s = phi i32 [ 2, %entry ], [ %a.next, %fork ]
  %s.next = add i32 %s, 8
  %trips = load i32, ptr @trips
  %trips.next = add i32 %trips, 1
  store i32 %trips.next, ptr @trips
  %more = icmp ult i32 %trips.next, 4
  br i1 %more, label %align, label %done
done:
  store i32 0, ptr @trips
  ret i32 %s.next
}

@trips = global i32 0
@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @walk(i1 true)
  %r1 = call i32 @walk(i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1)
  ret i32 0
}
