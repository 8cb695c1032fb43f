; The graph is computed again after a module pass has dropped it.
; DEFINE: %{opt} = %opt -aa-pipeline=basic-aa,ssa-aa -S %s
; RUN: %{opt} -passes='require<ssa-dsg>,globaldce,function(gvn)' 2>&1 | FileCheck %s
; RUN: %{opt} -passes='require<ssa-dsg>,globaldce,cgscc(function(gvn))' 2>&1 | FileCheck %s
; RUN: %{opt} -passes='require<ssa-dsg>,default<O2>' 2>&1 | FileCheck %s
; RUN: %{opt} -passes='require<ssa-dsg>,invalidate<ssa-dsg>,function(gvn)' | FileCheck %s --check-prefix=WITHOUT
; RUN: %{opt} -passes='default<O2>' 2>&1 | FileCheck %s --check-prefixes=WARNED,WITHOUT
; RUN: %{opt} -passes='invalidate<ssa-dsg>,function(gvn)' 2>&1 | FileCheck %s --check-prefixes=WARNED,WITHOUT

; It is not computed for nothing.
; RUN: %{opt} -passes='require<ssa-dsg>,function(gvn),function(dse),globaldce' -debug-pass-manager 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ONCE
; ONCE:     Running analysis: ssa-dsg on
; ONCE-NOT: Running analysis: ssa-dsg on

; CHECK-NOT:   warning
; CHECK:       ret i32 1
; WARNED:      libssa: warning: ssa-aa knows nothing, since the pipeline has no require<ssa-dsg>.
; WITHOUT-NOT: warning
; WITHOUT:     ret i32 %x

@unused = internal global i32 0
@first = internal global i32 0
@second = internal global i32 0
@target = internal global ptr @first

define void @choose(i1 %c) {
  %p = select i1 %c, ptr @first, ptr @second
  store ptr %p, ptr @target
  ret void
}

define i32 @forwarded(ptr %outside) {
  %inside = load ptr, ptr @target
  store i32 1, ptr %inside
  store i32 2, ptr %outside
  %x = load i32, ptr %inside
  ret i32 %x
}
