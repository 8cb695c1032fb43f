; Unnamed globals have the numbers that the module has for them when a printer runs.
; RUN: %opt -passes='function(print<ssa-stats>),globaldce,function(print<ssa-stats>),print<ssa-dsg>' \
; RUN:   -disable-output %s 2>&1 | FileCheck %s

; CHECK:      @2: blocks=1 instructions=1
; CHECK-NEXT: @3: blocks=1 instructions=2
; CHECK-NEXT: @1: blocks=1 instructions=2
; CHECK-NEXT: Graph of @1:
; CHECK-NEXT:   n0: global {{.*}}for @0

@0 = internal global i32 0
@1 = internal global i32 0

define internal void @2() {
  ret void
}

define void @3() {
  store i32 1, ptr @1
  ret void
}
