; RUN: %opt -passes='ssa-version-regions<guard=pick;via-slots>' -S %s | FileCheck %s

; CHECK:      loop:
; CHECK-DAG:    %a = load i1, ptr %a.slot
; CHECK-DAG:    %b = load i1, ptr %b.slot
; CHECK-DAG:    store i1 %b, ptr %a.slot
; CHECK-DAG:    store i1 %a, ptr %b.slot
; CHECK:        br i1 %a
define void @swap() {
entry:
  br label %loop
loop:
  %a = phi i1 [ true, %entry ], [ %b, %loop ]
  %b = phi i1 [ false, %entry ], [ %a, %loop ]
  br i1 %a, label %loop, label %done
done:
  ret void
}
