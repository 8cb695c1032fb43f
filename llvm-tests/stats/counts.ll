; RUN: %opt -passes='print<ssa-stats>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=CHECK,MODULE --match-full-lines
; RUN: %opt -passes='function(print<ssa-stats>)' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=total

; CHECK:       @"odd\FF": blocks=2 instructions=4 allocas=1 phis=1
; CHECK-NEXT:  @0: blocks=1 instructions=1 allocas=0 phis=0
; MODULE-NEXT: total: functions=2 blocks=3 instructions=5 allocas=1 phis=1

declare void @declared()

define i32 @"odd\FF"() {
entry:
  %slot = alloca i32
  br label %next
next:
  %one = phi i32 [ 1, %entry ]
  ret i32 %one
}

define void @0() noinline optnone {
  ret void
}
