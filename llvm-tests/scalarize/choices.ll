; REQUIRES: llvm-22
; RUN: %opt -mtriple=x86_64 -mcpu=x86-64-v3 -passes=ssa-scalarize-phis -S %s | FileCheck %s
; RUN: %opt -mtriple=x86_64 -mcpu=x86-64-v4 -passes=ssa-scalarize-phis -S %s | FileCheck %s --check-prefix=MASK-REGISTERS
; RUN: %opt -passes='ssa-scalarize-phis<all;min-bits=64>' -S %s | FileCheck %s --check-prefix=BITS

; CHECK-LABEL: @round_trip(
; CHECK:       loop:
; CHECK-NEXT:    %v.i0 = phi i32 [ %start.i0, %entry ], [ %sum, %loop ]
; CHECK-NEXT:    %sum = add i32 %v.i0, %start.i1
; CHECK-NEXT:    br
; CHECK:         insertelement
define <2 x i32> @round_trip(<2 x i32> %start, i1 %c) {
entry:
  br label %loop
loop:
  %v = phi <2 x i32> [ %start, %entry ], [ %next, %loop ]
  %x = extractelement <2 x i32> %v, i32 0
  %y = extractelement <2 x i32> %v, i32 1
  %sum = add i32 %x, %y
  %next = insertelement <2 x i32> %v, i32 %sum, i32 0
  br i1 %c, label %loop, label %exit
exit:
  ret <2 x i32> %next
}

; CHECK-LABEL: @dead_lanes(
; CHECK:         %v.i0 = phi nsz <2 x double>
; CHECK-NEXT:    %next.i0 = fmul nnan <2 x double> %v.i0, %k.i0, !fpmath
; CHECK-NEXT:    br
define double @dead_lanes(<8 x double> %k, i1 %c) {
entry:
  br label %loop
loop:
  %v = phi nsz <8 x double> [ splat (double 1.0), %entry ], [ %next, %loop ]
  %next = fmul nnan <8 x double> %v, %k, !fpmath !{float 2.5}
  br i1 %c, label %loop, label %exit
exit:
  %x = extractelement <8 x double> %next, i32 0
  %y = extractelement <8 x double> %next, i32 1
  %ratio = fdiv double %x, %y
  ret double %ratio
}

; The sum stays whole, and the mask takes its width.
; CHECK-LABEL: @mask(
; CHECK:         %active.wide = phi <8 x i32> [ splat (i32 -1), %entry ]
; CHECK-NEXT:    %sum = phi <8 x i32>
; CHECK:         freeze <8 x i32> %v
; CHECK-NOT:     select
; MASK-REGISTERS: %active = phi <8 x i1>
; BITS-LABEL:  @mask(
; BITS:          phi <8 x i1>
define <8 x i32> @mask(<8 x i32> %v, i1 %c) {
entry:
  br label %loop
loop:
  %sum = phi <8 x i32> [ zeroinitializer, %entry ], [ %sum.next, %loop ]
  %active = phi <8 x i1> [ splat (i1 true), %entry ], [ %active.next, %loop ]
  %above = icmp sgt <8 x i32> %v, %sum
  %active.next = and <8 x i1> %active, %above
  %gated = select <8 x i1> %active.next, <8 x i32> %v, <8 x i32> zeroinitializer
  %sum.next = add <8 x i32> %sum, %gated
  br i1 %c, label %loop, label %exit
exit:
  ret <8 x i32> %sum.next
}

; BITS-LABEL:  @odd_length(
; BITS:          %v.i0 = phi <2 x float>
; BITS-NEXT:     %v.i1 = phi float
; CHECK-LABEL: @odd_length(
; CHECK:         %v = phi <3 x float>
define <3 x float> @odd_length(<3 x float> %k, i1 %c) {
entry:
  br label %loop
loop:
  %v = phi <3 x float> [ zeroinitializer, %entry ], [ %next, %loop ]
  %next = call <3 x float> @llvm.fmuladd.v3f32(<3 x float> %v, <3 x float> %k, <3 x float> %k)
  br i1 %c, label %loop, label %exit
exit:
  ret <3 x float> %next
}

; Lane 1 only feeds itself.
; CHECK-LABEL: @dead_round_trip(
; CHECK-NOT:     mul
; CHECK:         ret i32
define i32 @dead_round_trip(<2 x i32> %start, i1 %c) {
entry:
  br label %loop
loop:
  %v = phi <2 x i32> [ %start, %entry ], [ %next, %loop ]
  %y = extractelement <2 x i32> %v, i32 1
  %square = mul i32 %y, %y
  %next = insertelement <2 x i32> %v, i32 %square, i32 1
  br i1 %c, label %loop, label %exit
exit:
  %x = extractelement <2 x i32> %next, i32 0
  ret i32 %x
}
