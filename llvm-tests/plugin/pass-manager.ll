; RUN: %opt -passes='ssa-mem2reg<minimal;check>,globaldce,cgscc(ssa-mem2reg),require<domtree>,loop-mssa(licm)' \
; RUN:   -verify-each=false -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=PIPELINE
; PIPELINE: function(ssa-mem2reg<minimal;check>),globaldce,cgscc(function(ssa-mem2reg)),function(require<domtree>),function(loop-mssa(licm

; RUN: %opt -passes='ssa-mem2reg,instcombine' -print-after=ssa-mem2reg -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=AFTER --implicit-check-not='IR Dump'
; AFTER: IR Dump After ssa-mem2reg on promotable
; AFTER: IR Dump After ssa-mem2reg on plain

; RUN: %opt -passes=ssa-mem2reg -time-passes -disable-output %s 2>&1 | FileCheck %s --check-prefix=TIME
; RUN: %opt -passes=ssa-mem2reg -time-trace -time-trace-granularity=0 -time-trace-file=%t.json -disable-output %s
; RUN: FileCheck %s --check-prefix=TIME < %t.json
; TIME: ssa-mem2reg

; RUN: %opt -passes='function(ssa-mem2reg,print<ssa-stats>)' -opt-bisect-limit=0 -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BISECT
; BISECT:      NOT running pass (1) ssa-mem2reg on promotable
; BISECT-NEXT: @promotable: {{.*}} allocas=1

; RUN: %opt -passes='require<ssa-dsg>,invalidate<ssa-dsg>' -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GRAPH
; GRAPH: Running pass: require<ssa-dsg> on
; GRAPH: Running pass: invalidate<ssa-dsg> on

; The dominator tree survives a change, and everything survives none.
; RUN: %opt -passes='function(require<domtree>,require<demanded-bits>,ssa-mem2reg)' \
; RUN:   -verify-analysis-invalidation -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=KEPT --implicit-check-not='Invalidating analysis: D'
; KEPT: Invalidating analysis: DemandedBitsAnalysis on promotable

; RUN: %opt -passes=ssa-mem2reg -S %s 2> %t.err | FileCheck %s --check-prefix=OPTNONE
; RUN: FileCheck %s --check-prefix=NOTICE --implicit-check-not=libssa < %t.err
; OPTNONE-LABEL: @untouched(
; OPTNONE-NEXT:    alloca
; NOTICE: libssa: warning: ssa-mem2reg skips 'untouched' {{.*}} -Xclang -disable-O0-optnone

; A pipeline at a point may have that point inside it.
; RUN: %opt -passes='default<O2>' -ssa-last='default<O1>' -disable-output %s

; A mistake in a pipeline is not presented as a crash of clang.
; RUN: env SSA_START=bogus not %clang -O2 -c %s -o %t.o 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MISTAKE --implicit-check-not='bug report'
; MISTAKE: libssa: error: SSA_START=bogus: unknown pass name 'bogus'

; Nobody asked for the default pipeline by name, so it skips in silence.
; RUN: %opt -passes='default<O2>' -disable-output %s 2>&1 | count 0

define void @promotable() {
  %slot = alloca i32
  ret void
}

define void @plain() {
  ret void
}

define void @untouched() noinline optnone {
  %slot = alloca i32
  ret void
}

define void @also_untouched() noinline optnone {
  ret void
}
