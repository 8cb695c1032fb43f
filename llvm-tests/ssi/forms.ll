; RUN: %opt -passes='ssa-ssi<check>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes=ssa-ssi -S < %t.ll > %t.again.ll
; RUN: %opt -S < %t.ll | diff - %t.again.ll
; RUN: %opt -passes=ssa-phi-simplify -S %t.ll | FileCheck %s --check-prefix=UNDONE
; RUN: not %opt -passes='print<ssa-sigmas;check-ssi>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PLAIN

; UNDONE-NOT: = phi
; PLAIN: not in SSI: %used has no sigma from %entry to

declare void @use(...)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare i32 @personality(...)

; CHECK-LABEL: @diamond(
; CHECK-NOT:    %passing.
; CHECK:      then:
; CHECK-NEXT:   %used.sigma = phi float [ %used, %entry ]
; CHECK-NEXT:   @use(float %used.sigma)
; CHECK-NOT:    phi
; CHECK:        ret ptr %passing
define ptr @diamond(i1 %c, float %used, ptr %passing) {
entry:
  br i1 %c, label %then, label %join
then:
  call void (...) @use(float %used)
  br label %join
join:
  ret ptr %passing
}

; CHECK-LABEL: @loop(
; CHECK:      head:
; CHECK-NEXT:   %x.0 = phi i32 [ %x, %entry ], [ %x.sigma, %body ]
; CHECK:      body:
; CHECK-NEXT:   %x.sigma = phi i32 [ %x.0, %head ]
; CHECK:        ret i32 %after
define i32 @loop(ptr %f, i32 %x, i32 %after) {
entry:
  br label %head
head:
  %more = call i1 @more()
  br i1 %more, label %body, label %exit
body:
  call void (...) @use(i32 %x)
  br label %head
exit:
  ret i32 %after
}
declare i1 @more()

; CHECK-LABEL: @endless(
; CHECK:        @use(i32 %x.sigma
define void @endless(i32 %x) {
entry:
  br label %head
head:
  %more = call i1 @more()
  br i1 %more, label %body, label %head
body:
  call void (...) @use(i32 %x)
  br label %head
}

; A marker must name its alloca, and an edge to a shared pad has no room.
; CHECK-LABEL: @limits(
; CHECK:        @llvm.lifetime.start.p0({{.*}}ptr %slot)
; CHECK:        ret i32 %result.sigma
define i32 @limits(ptr %f, i32 %x) personality ptr @personality {
entry:
  %slot = alloca i32
  %result = invoke i32 %f() to label %next unwind label %pad
next:
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  invoke void %f() to label %done unwind label %pad
done:
  ret i32 %result
pad:
  landingpad i8 cleanup
  ret i32 %x
}
