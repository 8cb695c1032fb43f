; RUN: %opt -passes='ssa-demote<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' phi ' < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RUN: %opt -passes='ssa-demote<phis;check>' %s | lli | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 4 4 17

; An invoke result feeds a one-input phi on its normal edge; a switch reaches the join twice.
; The store must come after the invoke, and both switch edges must carry 4.
declare i32 @__gxx_personality_v0(...)

define i32 @make() {
  ret i32 17
}

define i32 @fetch(i32 %key) personality ptr @__gxx_personality_v0 {
entry:
  switch i32 %key, label %ask [
    i32 0, label %join
    i32 1, label %join
  ]
ask:
  %made = invoke i32 @make() to label %got unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
got:
  %passed = phi i32 [ %made, %ask ]
  br label %join
join:
  %result = phi i32 [ 4, %entry ], [ 4, %entry ], [ %passed, %got ]
  ret i32 %result
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @fetch(i32 0)
  %r1 = call i32 @fetch(i32 1)
  %r2 = call i32 @fetch(i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}

; CHECK:       got:
; CHECK-NEXT:    store i32 %made, ptr %result.slot
