; RUN: %opt -passes='ssa-structurize<while;no-undef>' -S %s | FileCheck %s --check-prefix=ZERO
; RUN: %opt -passes='ssa-structurize<while;no-undef;peel>,verify<ssa-structured;while>' \
; RUN:   -pass-remarks-missed=ssa-structurize -S %s 2> %t | FileCheck %s --implicit-check-not=poison
; RUN: FileCheck %s --check-prefix=REMARK < %t

declare float @get()
declare float @get.together() convergent

; ZERO-LABEL: @last(
; ZERO:         phi float [ 0.000000e+00, %entry ]
; CHECK-LABEL: @last(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %x.copy = call float @get()
; CHECK-NOT:    llvm.loop
; CHECK:        phi float [ %x, %latch ], [ %x.copy, %latch.copy ]
; CHECK:        %x = call float @get()
; CHECK:        !llvm.loop
define float @last() {
entry:
  br label %loop
loop:
  %x = call float @get()
  %again = fcmp olt float %x, 1.0
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret float %x
}

; CHECK-LABEL: @convergent(
; CHECK:        phi float [ 0.000000e+00, %entry ]
; REMARK: a loop is not peeled, and a carried value starts as zero: it has a convergent call
define float @convergent() {
entry:
  br label %loop
loop:
  %x = call float @get.together()
  %again = fcmp olt float %x, 1.0
  br i1 %again, label %loop, label %done
done:
  ret float %x
}

; REMARK: it holds loops that are peeled 3 deep
define float @nest(i1 %c) {
entry:
  br label %l1
l1:
  br label %l2
l2:
  br label %l3
l3:
  br label %l4
l4:
  %x = call float @get()
  br i1 %c, label %l4, label %e3
e3:
  br i1 %c, label %l3, label %e2
e2:
  br i1 %c, label %l2, label %e1
e1:
  br i1 %c, label %l1, label %done
done:
  ret float %x
}

!0 = distinct !{!0}
