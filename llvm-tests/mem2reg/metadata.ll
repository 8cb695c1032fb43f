; RUN: %opt -passes='require<assumptions>,ssa-mem2reg<check>' -S %s | FileCheck %s
; RUN: %opt -passes='function(print<assumptions>,ssa-mem2reg,print<assumptions>)' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=CACHE

; CHECK-LABEL: @nonnull_phi(
; CHECK:         [[TEST:%.*]] = icmp ne ptr %p.0, null
; CHECK-NEXT:    call void @llvm.assume(i1 [[TEST]])
; CHECK-NEXT:    ret ptr %p.0
; CACHE:       icmp ne ptr %p.0, null
define ptr @nonnull_phi(i1 %c, ptr %a, ptr %b) {
entry:
  %p = alloca ptr
  store ptr %a, ptr %p
  br i1 %c, label %then, label %join
then:
  store ptr %b, ptr %p
  br label %join
join:
  %v = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  ret ptr %v
}

; Without !noundef a null is only poison, and an assume would make it undefined behaviour.
; CHECK-LABEL: @needs_no_assume(
; CHECK-NEXT:    ret void
define void @needs_no_assume(ptr %unknown, ptr nonnull %known) {
  %p = alloca ptr
  store ptr %unknown, ptr %p
  %a = load ptr, ptr %p, !nonnull !{}
  store ptr %known, ptr %p
  %b = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  ret void
}

; CHECK-LABEL: @signed_zeros(
; CHECK:         %f.0 = phi nsz float
; CHECK-NEXT:    %i.0 = phi i32
define void @signed_zeros(i1 %c) "no-signed-zeros-fp-math"="true" {
entry:
  %f = alloca float
  %i = alloca i32
  store float 1.0, ptr %f
  store i32 1, ptr %i
  br i1 %c, label %then, label %join
then:
  store float 2.0, ptr %f
  store i32 2, ptr %i
  br label %join
join:
  %a = load float, ptr %f
  %b = load i32, ptr %i
  ret void
}
