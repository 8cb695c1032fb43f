; RUN: %opt -passes='ssa-demote<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' phi ' < %t.ll
; RUN: llc %t.ll -o /dev/null
; RUN: %opt -passes='ssa-demote<eh-pads;share=none;check>' %s | llc -o /dev/null

; catchswitch and catchpad tokens are used outside their own blocks.
; Tokens must stay in registers and the output must verify. No main (Windows EH).
target triple = "x86_64-pc-windows-msvc"

declare i32 @__CxxFrameHandler3(...)
declare void @step()

define i32 @attempt() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @step() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  br label %handler.tail
handler.tail:
  call void @step() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  %failed = phi i32 [ 0, %entry ], [ 1, %handler.tail ]
  ret i32 %failed
}

; CHECK:       handler.tail:
; CHECK-NEXT:    call void @step() [ "funclet"(token %pad) ]

; A pad names the result of an invoke through a phi, and nothing may be loaded before it.
; CHECK-LABEL: @pad_operand(
; CHECK:       cleanup:
; CHECK-NEXT:    cleanuppad within none [i32 %made]
declare i32 @make()

define void @pad_operand() personality ptr @__CxxFrameHandler3 {
entry:
  %made = invoke i32 @make() to label %next unwind label %early
next:
  %passed = phi i32 [ %made, %entry ]
  invoke void @step() to label %done unwind label %cleanup
early:
  %first = cleanuppad within none []
  cleanupret from %first unwind to caller
cleanup:
  %second = cleanuppad within none [i32 %passed]
  cleanupret from %second unwind to caller
done:
  ret void
}
