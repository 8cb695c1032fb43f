; RUN: %opt -passes='ssa-mem2reg<check>' -S %s | FileCheck %s --implicit-check-not=alloca

declare i32 @make()
declare void @use(i32)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @duplicate_and_dead_edges(
; CHECK:       join:
; CHECK-NEXT:    %x.0 = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ], [ poison, %dead ]
; CHECK:       dead:
; CHECK-NEXT:    %self = add i32 %self, poison
; CHECK-NEXT:    br label %join
define i32 @duplicate_and_dead_edges(i32 %key) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %key, label %other [ i32 0, label %join
                                  i32 1, label %join ]
other:
  store i32 2, ptr %x
  br label %join
join:
  %v = load i32, ptr %x
  ret i32 %v
dead:
  store i32 %stale, ptr %x
  %stale = load i32, ptr %x
  %self = add i32 %self, %stale
  br label %join
}

; A load before the store sees the previous trip, though one block holds both.
; CHECK-LABEL: @one_block_loop(
; CHECK:         %x.0 = phi i32 [ undef, %entry ], [ %new, %loop ]
; CHECK-NEXT:    call void @use(i32 %x.0)
define void @one_block_loop() {
entry:
  %x = alloca i32
  br label %loop
loop:
  %old = load i32, ptr %x
  call void @use(i32 %old)
  %new = call i32 @make()
  store i32 %new, ptr %x
  br label %loop
}

; CHECK-LABEL: @swap(
; CHECK:         %a.0 = phi i32 [ 1, %entry ], [ %b.0, %loop ]
; CHECK-NEXT:    %b.0 = phi i32 [ 2, %entry ], [ %a.0, %loop ]
; CHECK-NEXT:    call void @use(i32 %a.0)
; CHECK-NEXT:    br label %loop
define void @swap() {
entry:
  %a = alloca i32
  %b = alloca i32
  %t = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
loop:
  %0 = load i32, ptr %a
  store i32 %0, ptr %t
  %1 = load i32, ptr %b
  store i32 %1, ptr %a
  %2 = load i32, ptr %t
  store i32 %2, ptr %b
  call void @use(i32 %2)
  br label %loop
}

; CHECK-LABEL: @funclets(
; CHECK:       dispatch:
; CHECK-NEXT:    %stage.0 = phi i32 [ 1, %entry ], [ %made, %second ]
; CHECK-NEXT:    catchswitch
; CHECK:         call void @use(i32 %stage.0)
define void @funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %stage = alloca i32
  store i32 1, ptr %stage
  %made = invoke i32 @make() to label %second unwind label %dispatch
second:
  store i32 %made, ptr %stage
  invoke i32 @make() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  %v = load i32, ptr %stage
  call void @use(i32 %v) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

; CHECK-LABEL: @asm_goto(
; CHECK:         %x.0 = phi i32 [ 1, %entry ], [ %out, %fallthrough ]
define i32 @asm_goto() {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  %out = callbr i32 asm "", "=r,!i"() to label %fallthrough [label %join]
fallthrough:
  store i32 %out, ptr %x
  br label %join
join:
  %v = load i32, ptr %x
  ret i32 %v
}
