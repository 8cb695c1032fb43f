; RUN: %opt -passes='print<ssa-stats;output=->' -disable-output %s 2> %t.err | FileCheck %s
; RUN: count 0 < %t.err

; A file is started anew, and two printers may share it.
; RUN: echo stale > %t
; RUN: %opt -passes='print<ssa-stats;output=%t>,print<ssa-regions;output=%t>' -disable-output %s 2>&1 | count 0
; RUN: FileCheck %s --check-prefixes=CHECK,BOTH --implicit-check-not=stale < %t
; RUN: %opt -passes='print<ssa-regions;output=%t>' -disable-output < /dev/null
; RUN: count 0 < %t

; RUN: %opt -passes='dot-ssa-regions<output=->' -disable-output %s | FileCheck %s --check-prefix=DOT
; RUN: not %opt -passes='print<ssa-stats;output=%t/missing>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=BAD

; CHECK:      @f: blocks=1
; CHECK-NEXT: total:
; BOTH-NEXT:  Regions of @f:
; DOT:        digraph "@f"
; BAD:        cannot write {{.*}}missing: Not a directory

define void @f() {
  ret void
}
