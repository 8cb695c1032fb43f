; With `checks`, only a branch that has a way to failure is folded. Dead blocks go in both modes.
; RUN: %opt -passes='ssa-range-fold<checks>' -S %s | FileCheck %s --check-prefixes=CHECK,CHECKS
; RUN: %opt -passes=ssa-range-fold -S %s | FileCheck %s --check-prefixes=CHECK,ALL

declare void @fail() noreturn
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)

; CHECK-LABEL: @no_check(
; CHECKS:        br i1 %small, label %exit, label %other
; ALL-NOT:       {{^}}other:
; ALL:           ret i8 0
define i8 @no_check(i8 %x) {
entry:
  %low = and i8 %x, 7
  %small = icmp ult i8 %low, 8
  br i1 %small, label %exit, label %other
other:
  ret i8 1
exit:
  ret i8 0
}

; CHECK-LABEL: @failure_of_two_blocks(
; CHECK-NEXT:  entry:
; CHECK-NOT:     {{^bad|^worse|icmp}}
; CHECK:         ret void
define void @failure_of_two_blocks(i8 %x) {
entry:
  %low = and i8 %x, 7
  %small = icmp ult i8 %low, 8
  br i1 %small, label %exit, label %bad
bad:
  br label %worse
worse:
  call void @fail()
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @half_of_a_check(
; CHECK:         %both = and i1 true, %unknown
; CHECK:         call void @fail()
define void @half_of_a_check(i8 %x, i8 %n) {
entry:
  %low = and i8 %x, %n
  %within = icmp ule i8 %low, %n
  %unknown = icmp ult i8 %low, %n
  %both = and i1 %within, %unknown
  br i1 %both, label %exit, label %bad
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @overflow(
; CHECK:         %sum = add nuw i8 %i, 1
; CHECK-NOT:     @fail
; CHECK:         ret i8 %result
define i8 @overflow(i8 %i, i8 %n) {
entry:
  %more = icmp ult i8 %i, %n
  br i1 %more, label %add, label %exit
add:
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %i, i8 1)
  %sum = extractvalue { i8, i1 } %pair, 0
  %wraps = extractvalue { i8, i1 } %pair, 1
  br i1 %wraps, label %bad, label %exit
bad:
  call void @fail()
  unreachable
exit:
  %result = phi i8 [ 0, %entry ], [ %sum, %add ]
  ret i8 %result
}
