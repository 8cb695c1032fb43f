; RUN: not %opt -passes='ssa-mem2reg<prooned>' %s -S 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: ssa-mem2reg<prooned>: unknown parameter 'prooned'; the valid ones are: pruned, semi-pruned, minimal, no-simplify, early, check

; RUN: not %opt -passes='function(ssa-phi-fold<x=1>)' %s -S 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: unknown parameter 'x=1'; this pass takes none

; RUN: not %opt -passes='ssa-mem2reg<pruned;minimal>' %s -S 2>&1 | FileCheck %s --check-prefix=BOTH
; BOTH: 'pruned' and 'minimal' exclude each other

; RUN: not %opt -passes='ssa-mem2regs' %s -S 2>&1 | FileCheck %s --check-prefix=PASS
; PASS: unknown pass name 'ssa-mem2regs'

; RUN: %opt -passes='print<ssa-idf><minimal>,print<ssa-idf;minimal>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PRINTER
; PRINTER-COUNT-2: IDF for @f:

; RUN: %opt -passes='print<ssa-help>' -disable-output < /dev/null 2>&1 | FileCheck %s --check-prefix=HELP
; HELP:      {{^}}ssa-mem2reg{{$}}
; HELP:        semi-pruned
; HELP:      print<ssa-help>
; HELP:      -ssa-start=PIPELINE, SSA_START
; HELP-NEXT:   (default: ssa-mem2reg<early>)

define void @f() {
  ret void
}
