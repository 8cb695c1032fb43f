; RUN: %opt -passes='ssa-demote<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' phi ' < %t.ll
; RUN: llc %t.ll -o /dev/null
; RUN: %opt -passes='ssa-demote<eh-pads;share=none;check>' %s | llc -o /dev/null

; A phi in a catchswitch block feeds a phi in an outer catchswitch; neither block can hold a load
; or store. The output must verify, and @note must get the last stage reached. No main (Windows EH).
target triple = "x86_64-pc-windows-msvc"

declare i32 @__CxxFrameHandler3(...)
declare void @step()
declare void @note(i32)

define void @stages() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @step() to label %second unwind label %outer
second:
  invoke void @step() to label %third unwind label %inner
third:
  invoke void @step() to label %done unwind label %inner
inner:
  %inner.stage = phi i32 [ 2, %second ], [ 3, %third ]
  %inner.switch = catchswitch within none [label %inner.catch] unwind label %outer
inner.catch:
  %inner.pad = catchpad within %inner.switch [ptr null, i32 64, ptr null]
  call void @note(i32 %inner.stage) [ "funclet"(token %inner.pad) ]
  catchret from %inner.pad to label %done
outer:
  %outer.stage = phi i32 [ 1, %entry ], [ %inner.stage, %inner ]
  %outer.switch = catchswitch within none [label %outer.catch] unwind to caller
outer.catch:
  %outer.pad = catchpad within %outer.switch [ptr null, i32 64, ptr null]
  call void @note(i32 %outer.stage) [ "funclet"(token %outer.pad) ]
  catchret from %outer.pad to label %done
done:
  ret void
}

; CHECK:       entry:
; CHECK:         store i32 1, ptr [[SLOT:%.*]], align
; CHECK:       second:
; CHECK-NEXT:    store i32 2, ptr [[SLOT]]
; CHECK:       third:
; CHECK-NEXT:    store i32 3, ptr [[SLOT]]
; CHECK:         %outer.stage.reload = load i32, ptr [[SLOT]]
; CHECK-NEXT:    call void @note(i32 %outer.stage.reload)
