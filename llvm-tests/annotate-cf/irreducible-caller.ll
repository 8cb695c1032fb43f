; The callee is annotated, and so convergent, before the caller is structurized.
; RUN: %opt -passes='function(ssa-structurize<no-switch;strict>,ssa-annotate-cf)' -S %s | FileCheck %s

define void @callee(i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: @ssa.cf.loop(
define void @caller(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  call void @callee(i1 %c)
  br i1 %c, label %a, label %done
done:
  ret void
}
