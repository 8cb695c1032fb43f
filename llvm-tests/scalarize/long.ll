; The number of lanes is checked before anything is kept for each lane. These would take gigabytes.

; RUN: %opt -passes='ssa-scalarize-phis<all>' -pass-remarks-missed=ssa-scalarize-phis \
; RUN:   -disable-output %s 2>&1 | FileCheck %s
; CHECK: vector phi not split: it has too many lanes

define void @f(<268435456 x i1> %a, i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %v = phi <268435456 x i1> [ %a, %entry ], [ %w, %loop ]
  %w = xor <268435456 x i1> %v, %a
  store <268435456 x i1> %w, ptr %p, align 1
  br i1 %c, label %loop, label %done
done:
  ret void
}
