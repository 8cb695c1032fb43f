; RUN: %opt -passes='print<ssa-phi-translate>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines

; CHECK:      Phi translation for @walk:
; CHECK-NEXT:   %entry -> %loop
; CHECK-NEXT:     address %here: %base
; CHECK-NEXT:     address %ahead: getelementptr(%base, 1)
; CHECK-NEXT:     address %left: %a
; CHECK-NEXT:     address %loaded: untranslatable
; CHECK-NEXT:     address %base: %base
; CHECK-NEXT:     condition %more: true
; CHECK-NEXT:   %loop -> %loop
; CHECK-NEXT:     address %here: %ahead
; CHECK-NEXT:     address %ahead: getelementptr(%base, add(%next, 1))
; CHECK-NEXT:     address %left: %right
; CHECK-NEXT:     address %loaded: untranslatable
; CHECK-NEXT:     address %base: %base
; CHECK-NEXT:     condition %more: icmp ult(%next, 8)
define void @walk(ptr %base, ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left = phi ptr [ %a, %entry ], [ %right, %loop ]
  %right = phi ptr [ %b, %entry ], [ %left, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %base, i64 %i
  %ahead = getelementptr i32, ptr %base, i64 %next
  store i32 0, ptr %here
  store i32 0, ptr %ahead
  %loaded = load ptr, ptr %left
  store i32 0, ptr %loaded
  store i32 0, ptr %base
  %more = icmp ult i64 %i, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
