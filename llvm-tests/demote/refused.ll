; RUN: %opt -passes=no-op-function -S < %s > %t.ll
; RUN: %opt -passes=ssa-demote -pass-remarks-missed=ssa-demote -S < %s 2> %t.err | diff %t.ll -
; RUN: FileCheck %s < %t.err

declare void @step(i32)
declare i32 @__CxxFrameHandler3(...)

; CHECK: function not demoted: a catchswitch with phis heads a loop
define i32 @retry() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @step(i32 0) to label %done unwind label %dispatch
dispatch:
  %tries = phi i32 [ 0, %entry ], [ %more, %again ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  catchret from %pad to label %again
again:
  %more = add i32 %tries, 1
  invoke void @step(i32 %more) to label %late unwind label %dispatch
late:
  ret i32 %tries
done:
  ret i32 0
}

; CHECK: function not demoted: an exception pad reads a phi
define void @pad_operand() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @step(i32 0) to label %done unwind label %cleanup
cleanup:
  %stage = phi i32 [ 1, %entry ]
  %pad = cleanuppad within none [i32 %stage]
  cleanupret from %pad unwind to caller
done:
  ret void
}

; CHECK: function not demoted: it is a coroutine
define i8 @coroutine() presplitcoroutine {
entry:
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  br label %next
next:
  ret i8 %state
}
