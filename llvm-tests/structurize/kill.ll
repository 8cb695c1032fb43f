; REQUIRES: llvm-22
; RUN: %opt -passes=ssa-structurize -pass-remarks-missed=ssa-structurize -disable-output %s 2>&1 | FileCheck %s

; CHECK: not structurized: %entry has a callbr of an intrinsic
define void @discard(i1 %c) {
entry:
  callbr void @llvm.amdgcn.kill(i1 %c) to label %alive [label %dead]
dead:
  unreachable
alive:
  ret void
}
