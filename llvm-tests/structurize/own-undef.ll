; RUN: %opt -passes='ssa-structurize<no-undef>' -S %s | FileCheck %s

; %x may be poison, and so cannot stand in for undef.
; CHECK: %result = phi i32 [ 0, %a ], [ %x, %b ]
define i32 @f(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  ret i32 undef
b:
  ret i32 %x
}

; It can where nothing is returned.
; CHECK: ret i32 %x
define i32 @g(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  unreachable
b:
  ret i32 %x
}
