; RUN: %opt -passes=ssa-split-edges -pass-remarks-missed=ssa-split-edges -S %s 2> %t.err | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.err
; RUN: %opt -passes='ssa-split-edges<all>' -S %s | FileCheck %s --check-prefix=ALL

declare i32 @make()
declare i32 @personality(...)

; CHECK-LABEL: @split(
; CHECK:         i32 0, label %entry.to.loop
; CHECK-NEXT:    i32 1, label %entry.to.loop
; CHECK:         %i = phi i32 [ {{.*}} ], [ {{.*}} ]{{$}}
; CHECK:       loop.to.loop:
; CHECK-NEXT:    br label %loop, !llvm.loop
; CHECK-NOT:   .to.exit
; ALL:         entry.to.exit:
define void @split(i32 %key) personality ptr @personality {
entry:
  switch i32 %key, label %exit [ i32 0, label %loop
                                 i32 1, label %loop ]
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %made, %loop ]
  %made = invoke i32 @make() to label %loop unwind label %pad, !llvm.loop !0
pad:
  landingpad {} cleanup
  ret void
exit:
  ret void
}

; REMARK: the edge from %entry to %call is not split: it leaves an indirectbr
; REMARK: the edge from %call to %pad is not split: it enters an exception pad
define void @refused(ptr %target) personality ptr @personality {
entry:
  indirectbr ptr %target, [ label %call, label %again ]
call:
  invoke i32 @make() to label %again unwind label %pad
again:
  invoke i32 @make() to label %call unwind label %pad
pad:
  landingpad {} cleanup
  ret void
}

!0 = distinct !{!0}
