; DEFINE: %{remarks} = %opt -pass-remarks=ssa-guard -pass-remarks-missed=ssa-guard -disable-output %s
; RUN: %{remarks} -passes='ssa-guard' 2>&1 | FileCheck %s --check-prefix=COST
; RUN: %{remarks} -passes='ssa-guard<force>' 2>&1 | FileCheck %s --check-prefix=FORCE
; RUN: %{remarks} -passes='ssa-guard<force;no-overlap>' 2>&1 | FileCheck %s --check-prefix=NO-OVERLAP
; RUN: %{remarks} -passes='ssa-guard<force;no-bounds>' 2>&1 | FileCheck %s --check-prefix=NO-BOUNDS
; RUN: %{remarks} -passes='ssa-guard<force;max-tests=1>' 2>&1 | FileCheck %s --check-prefix=MAX-TESTS
; RUN: %opt -passes='ssa-guard<force;fail;no-cleanup>' -S %s | FileCheck %s --check-prefix=FAIL
; RUN: %opt -passes='ssa-guard<force;trace;no-cleanup>' -S %s | FileCheck %s --check-prefix=TRACE
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s --check-prefix=RAW --implicit-check-not=ssa_guard_trace
; RUN: %opt -passes='ssa-guard<force>' -S %s | FileCheck %s --check-prefix=CLEAN --implicit-check-not='br i1 true'
; RUN: %opt -passes='print<ssa-guards;force>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PRINT

; COST:       kept 1 value in a register and dropped 1 check behind {{[0-9]+}} tests
; FORCE:      kept 1 value in a register and dropped 1 check behind {{[0-9]+}} tests
; NO-OVERLAP: {{: }}dropped 1 check behind
; NO-OVERLAP: 1 value stays in memory: this store may touch it, and overlap is not to be tested
; NO-BOUNDS:  kept 1 value in a register behind
; MAX-TESTS:  loop not guarded: it needs too many tests

; FAIL-LABEL: @both(
; FAIL:         br i1 false, label %loop.entry, label %loop.copy.entry

; TRACE:      {{^}}loop.entry:
; TRACE:        call void @ssa_guard_trace(ptr @both, i32 0, i32 1)
; TRACE:      {{^}}loop.copy.entry:
; TRACE:        call void @ssa_guard_trace(ptr @both, i32 0, i32 0)

; RAW:        br i1 true, label %latch, label %bad
; CLEAN:      ssa.guard.done

; PRINT:      Guards for @both:
; PRINT-NEXT:   loop %loop
; PRINT-NEXT:     assume: *%total is a variable in %loop
; PRINT-NEXT:     assume: the check in %loop passes
; PRINT-DAG:      load: *%total
; PRINT-DAG:      test: 0 is not in [{{.*}}%a{{.*}}]
; PRINT-DAG:      test: {{.*}}%length{{.*}} >= 0
; PRINT:          decision: guard; kept 1 location
define void @both(ptr %total, ptr %a, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  store i32 %new, ptr %at
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %bad
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
bad:
  call void @fail()
  unreachable
exit:
  ret void
}

; COST:  loop not guarded: it would not pay
; FORCE: kept 1 value in a register behind
define void @two_trips(ptr %total, ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; COST:  loop not studied: it is cold
; FORCE: kept 1 value in a register behind
define void @rarely(ptr %total, ptr %a, i64 %n, i1 %is_needed) {
entry:
  br i1 %is_needed, label %loop, label %exit, !prof !0
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @fail() noreturn

!0 = !{!"branch_weights", i32 1, i32 100000}
