; REQUIRES: llvm-22
; RUN: %opt -passes='ssa-mem2reg<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=alloca < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 35

; A loop-scoped variable with lifetime markers, written and read under the same condition.
; It carries nothing between trips, so %head needs no phi for it.
define i32 @odd_squares(i32 %limit) {
entry:
  %scoped = alloca i32
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %new.total, %latch ]
  call void @llvm.lifetime.start.p0(ptr %scoped)
  %odd = trunc i32 %i to i1
  br i1 %odd, label %write, label %middle
write:
  %square = mul i32 %i, %i
  store i32 %square, ptr %scoped
  br label %middle
middle:
  br i1 %odd, label %read, label %latch
read:
  %term = load i32, ptr %scoped
  %added = add i32 %total, %term
  br label %latch
latch:
  %new.total = phi i32 [ %added, %read ], [ %total, %middle ]
  call void @llvm.lifetime.end.p0(ptr %scoped)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %head, label %done
done:
  ret i32 %new.total
}

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @odd_squares(i32 6)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  ret i32 0
}

; CHECK-LABEL: head:
; CHECK-NEXT:    %i = phi
; CHECK-NEXT:    %total = phi
; CHECK-NEXT:    %odd = trunc
; CHECK-LABEL: middle:
; CHECK-NEXT:    %scoped.0 = phi i32 [ undef, %head ], [ %square, %write ]
