; A copy would make the catchpad read a phi of the catchswitch's block, which no back end accepts.

; RUN: %opt -passes='ssa-version-regions<guard=pick>' -pass-remarks-missed=ssa-version-regions \
; RUN:   -S %s 2>&1 | FileCheck %s --implicit-check-not=@pick
; CHECK: the loop at %loop is not copied: it has a value that an exception pad outside it reads

declare void @work()
declare i32 @__CxxFrameHandler3(...)

define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %caught = getelementptr i32, ptr %slot, i32 0
  invoke void @work() to label %loop unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch [ptr null, i32 0, ptr %caught]
  catchret from %pad to label %done
done:
  ret void
}
