; RUN: %opt -passes=ssa-skip -S %s | FileCheck %s

@text = private constant [9 x i8] c"ssa-skip\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
  [{ ptr, ptr, ptr, i32, ptr } { ptr @marked, ptr @text, ptr null, i32 1, ptr null }], section "llvm.metadata"

; CHECK: define void @marked(i1 %more) #0
; CHECK:   br i1 %more, label %loop, label %exit, !llvm.loop
define void @marked(i1 %more) {
entry:
  br label %loop
loop:
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @other() {
define void @other() {
  ret void
}

; CHECK: attributes #0 = { "ssa-skip" }
; CHECK: !{!"ssa.skip"}
