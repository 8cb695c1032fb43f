; Under `check` the loop keeps its loads, stores and checks, and the early load is really made.
; RUN: %opt -passes='ssa-guard<force;check>' -pass-remarks=ssa-guard -S %s 2>&1 | FileCheck %s --check-prefix=GUARD
; RUN: %opt -passes='ssa-reuse<force;check>' -pass-remarks=ssa-reuse -S %s 2>&1 | FileCheck %s --check-prefix=REUSE
; RUN: %opt -passes='ssa-range-fold<checks;check>' -pass-remarks=ssa-range-fold -S %s 2>&1 | FileCheck %s --check-prefix=FOLD
; AddressSanitizer is to see the early load, so it does not stop the pass.
; RUN: sed 's/^attributes #0 = {/& sanitize_address/' %s | %opt -passes='ssa-guard<force;check>' -pass-remarks=ssa-guard -S 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GUARD

; GUARD: checks {{[0-9]+}} claims at run time
; GUARD: %sum.first = load volatile i32, ptr %total
; GUARD: br i1 %inside, label %body, label %fail
; GUARD: %sum = load i32, ptr %total
; GUARD: store i32 %{{.*}}, ptr %total
; GUARD: call void @llvm.trap()

; REUSE: checks 1 claim at run time
; REUSE: {{^}}body:
; REUSE: %old.square = mul i32 %old, %old
; REUSE: %both = add i32 %old.square, %new.square

; FOLD: checks 1 claim at run time
; FOLD: br i1 %inside, label %body, label %fail
; FOLD: call void @llvm.trap()
define void @sum(ptr %total, ptr %a, i64 %n) #0 {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  %old.square = mul i32 %old, %old
  %ahead = getelementptr inbounds i32, ptr %a, i64 %next
  %new = load i32, ptr %ahead
  %new.square = mul i32 %new, %new
  %both = add i32 %old.square, %new.square
  %sum = load i32, ptr %total
  %more = add i32 %sum, %both
  store i32 %more, ptr %total
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
fail:
  unreachable
exit:
  ret void
}

attributes #0 = { nounwind }
