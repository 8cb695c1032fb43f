; RUN: %opt -passes=ssa-range-assert -S %s | FileCheck %s

; CHECK-LABEL: @heart(
; CHECK:      loop:
; CHECK-NEXT:   phi
; CHECK-NEXT:   @llvm.experimental.convergence.loop()
; CHECK:        label %trap
define void @heart() convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %loop ]
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  br label %loop
}

; CHECK-LABEL: @naked(
; CHECK-NEXT:   unreachable
define void @naked(i32 range(i32 0, 4) %x) naked {
  unreachable
}
