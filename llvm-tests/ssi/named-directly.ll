; RUN: %opt -passes='ssa-ssi<check>' -S %s | FileCheck %s

declare void @may_throw()
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @catch_object(
; CHECK:        catchpad within %switch [ptr null, i32 0, ptr %object]
define i32 @catch_object() personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 0, ptr %object]
  catchret from %pad to label %done
done:
  ret i32 0
}

; CHECK-LABEL: @assembly_output(
; CHECK:        @llvm.callbr.landingpad.i32(i32 %output)
define i32 @assembly_output() {
entry:
  %output = callbr i32 asm "", "=r,!i"() to label %plain [label %indirect]
plain:
  ret i32 0
indirect:
  %landed = call i32 @llvm.callbr.landingpad.i32(i32 %output)
  ret i32 %landed
}

; The loop's exit runs as often as the entry, so the phi's input needs no name of its own.
; CHECK-LABEL: @past_a_loop(
; CHECK-NOT:    %x.sigma
define i32 @past_a_loop(i32 %x) {
entry:
  br label %first
first:
  br i1 false, label %first, label %second
second:
  %p = phi i32 [ %x, %first ], [ 0, %second ]
  br i1 false, label %second, label %done
done:
  ret i32 %p
}
