; RUN: %opt -passes='ssa-structurize<strict>,verify<ssa-structured>' -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %opt -passes='print<ssa-regions>' -disable-output %t 2>&1 | FileCheck %s --check-prefix=TREE
; RUN: %opt -passes='print<ssa-regions;json>' -disable-output %t 2>&1 | FileCheck %s --check-prefix=JSON
; RUN: %opt -passes='dot-ssa-regions<output=->' -disable-output %t | FileCheck %s --check-prefix=DOT
; RUN: %opt -passes=ssa-structurize -pass-remarks=ssa-structurize -disable-output %t 2>&1 | count 0
; RUN: %opt -mtriple=amdgcn -passes='ssa-structurize<flow;skip-uniform;strict>' -disable-output %s
; RUN: not %opt -passes=ssa-annotate-cf -disable-output %t 2>&1 | FileCheck %s --check-prefix=MASKS
; MASKS: ssa-annotate-cf on @shared_pad: {{.*}}invoke

declare i32 @personality(...)
declare i32 @get()
declare void @clean()
declare void @terminate(ptr) noreturn

; Each invoke gets a pad of its own. The function still resumes where it did.
; CHECK-LABEL: @shared_pad(
; CHECK:      unwind label %pad.own{{$}}
; CHECK:      unwind label %pad.own1{{$}}
; CHECK:      pad:
; CHECK-NEXT:   call void @clean()
; CHECK-NEXT:   resume { ptr, i32 } %carried
; TREE:      Regions of @shared_pad:
; TREE-NEXT:   sequence
; TREE-NEXT:     invoke: head %entry, pad %pad.own, join %dispatch
; TREE-NEXT:       invoke: head %second, pad %pad.own1, join %dispatch
; JSON: {"kind":"conditional","form":"invoke","head":"%entry","join":"%dispatch","pad":"%pad.own"
; DOT: label="invoke"
; DOT: label="unwind"
define i32 @shared_pad() personality ptr @personality {
entry:
  %a = invoke i32 @get() to label %second unwind label %pad
second:
  %b = invoke i32 @get() to label %done unwind label %pad
done:
  %sum = add i32 %a, %b
  ret i32 %sum
pad:
  %caught = landingpad { ptr, i32 } cleanup
  call void @clean()
  resume { ptr, i32 } %caught
}

; A handler this small moves into the pads, and no test is needed.
; CHECK-LABEL: @noexcept(
; CHECK-NOT:     br i1
; CHECK:         call void @terminate(
; CHECK-NEXT:    br label %second
; CHECK-NOT:     br i1
; CHECK:         call void @terminate(
; CHECK-NEXT:    br label %done
define void @noexcept() personality ptr @personality {
entry:
  invoke void @clean() to label %second unwind label %pad
second:
  invoke void @clean() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  %thrown = extractvalue { ptr, i32 } %caught, 0
  call void @terminate(ptr %thrown)
  unreachable
}

; A call is never the test of a loop.
; CHECK-LABEL: @until_thrown(
; CHECK: br i1 %stay, label %loop, label %pad
; TREE:      do-while loop: preheader %entry, header %loop, latch %latch, exit %pad
; TREE-NEXT:   invoke: head %loop, pad %pad.own, join %latch
define i32 @until_thrown() personality ptr @personality {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = invoke i32 @get() to label %loop unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 %count
}

; CHECK-LABEL: @assembly(
; CHECK: %result = phi i32 [ %out, %a ], [ 0, %b ]
; TREE: callbr: head %entry, join %exit
; JSON: {"kind":"conditional","form":"callbr","head":"%entry","join":"%exit"
define i32 @assembly() {
entry:
  %out = callbr i32 asm "", "=r,!i"() to label %a [label %b]
a:
  ret i32 %out
b:
  ret i32 0
}

; An endless loop whose first block is a pad.
; CHECK-LABEL: @server(
; CHECK: ret void
define void @server() personality ptr @personality {
entry:
  br label %try
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %try
try:
  invoke void @clean() to label %try unwind label %pad
}
