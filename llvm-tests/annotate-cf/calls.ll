; RUN: %opt -passes='ssa-annotate-cf,verify<ssa-structured>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes=ssa-annotate-cf -S < %t.ll > %t.again.ll
; RUN: %opt -S < %t.ll | diff - %t.again.ll
; RUN: %opt -passes='ssa-annotate-cf<mask-bits=32>' -S %s | FileCheck %s --check-prefix=NARROW
; RUN: %opt -mtriple=amdgcn-- -passes='ssa-annotate-cf<divergent-only>' -S %s | FileCheck %s --check-prefix=DIVERGENT

; NARROW: call { i1, i32 } @ssa.cf.if(i1 %c)

; CHECK-LABEL: @if_else(
; CHECK:        [[IF:%.*]] = call { i1, i64 } @ssa.cf.if(i1 %c)
; CHECK-NEXT:   [[ANY:%.*]] = extractvalue { i1, i64 } [[IF]], 0
; CHECK-NEXT:   [[OTHERS:%.*]] = extractvalue { i1, i64 } [[IF]], 1
; CHECK-NEXT:   br i1 [[ANY]], label %{{then|else}}, label %dispatch
; CHECK:      dispatch:
; CHECK-NEXT:   [[ELSE:%.*]] = call { i1, i64 } @ssa.cf.else(i64 [[OTHERS]])
; CHECK:        [[SAVED:%.*]] = extractvalue { i1, i64 } [[ELSE]], 1
; CHECK:      join:
; CHECK-NEXT:   phi
; CHECK-NEXT:   call void @ssa.cf.end(i64 [[SAVED]])
define i32 @if_else(i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %r = phi i32 [ 1, %then ], [ 2, %else ]
  ret i32 %r
}

; The conditional's join is a header, where its end would run on every trip.
; CHECK-LABEL: @into_loop(
; CHECK:        [[NOT:%.*]] = xor i1 %c, true
; CHECK-NEXT:   @ssa.cf.if(i1 [[NOT]])
; CHECK:      join:
; CHECK-NEXT:   call void @ssa.cf.end(
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   %finished = phi i64 [ %finished.next, %loop ], [ 0, %join ]
; CHECK-NEXT:   %finished.next = call i64 @ssa.cf.break(i1 %d, i64 %finished)
; CHECK-NEXT:   %all = call i1 @ssa.cf.loop(i64 %finished.next)
; CHECK-NEXT:   br i1 %all, label %done, label %loop
; CHECK:      done:
; CHECK-NEXT:   call void @ssa.cf.end(i64 %finished.next)
define void @into_loop(i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %arm
arm:
  br label %loop
loop:
  br i1 %d, label %done, label %loop
done:
  ret void
}

; DIVERGENT-LABEL: @kernel(
; DIVERGENT:        br i1 %uniform
; DIVERGENT:        @ssa.cf.if(i1 %first)
; DIVERGENT:      join:
; DIVERGENT-NEXT:   @ssa.cf.end(
; DIVERGENT:      done:
; DIVERGENT-NEXT:   ret void
define amdgpu_kernel void @kernel(i1 %uniform) {
entry:
  br i1 %uniform, label %outer, label %done
outer:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %inner, label %done
inner:
  br label %done
done:
  ret void
}

; CHECK: declare void @ssa.cf.end(i64) [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { convergent nounwind }
