; RUN: %opt -passes='print<ssa-edge-dominance>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines

declare i32 @make()
declare i32 @personality(...)

; CHECK:      Edge dominance for @edges:
; CHECK-NEXT:   %entry -> %twice: no block
; CHECK-NEXT:   %entry -> %loop: %loop and 2 below it; inputs of %i
; CHECK-NEXT:   %loop -> %loop: no block; inputs of %i
; CHECK-NEXT:   %loop -> %pad: %pad and 1 below it
define void @edges(i32 %key) personality ptr @personality {
entry:
  switch i32 %key, label %loop [ i32 0, label %twice
                                 i32 1, label %twice ]
twice:
  %same = phi i32 [ 1, %entry ], [ 1, %entry ]
  ret void
loop:
  %i = phi i32 [ 0, %entry ], [ %made, %loop ]
  %made = invoke i32 @make() to label %loop unwind label %pad
pad:
  landingpad {} cleanup
  br label %exit
exit:
  ret void
}
