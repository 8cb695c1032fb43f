; `dereferenceable` holds until something may have freed the object.
; DEFINE: %{callee} = nothing
; DEFINE: %{input} = sed 's/call void @callee/call void @%{callee}/' %s
; DEFINE: %{guard} = %{input} | %opt -passes='ssa-guard<force>' -pass-remarks=ssa-guard -pass-remarks-missed=ssa-guard -disable-output 2>&1
; DEFINE: %{sroa} = %{input} | %opt -passes='ssa-sroa<preserve-cfg>' -S

; REDEFINE: %{callee} = may_free
; RUN: %{guard} | FileCheck %s --check-prefix=FREED --implicit-check-not=kept
; RUN: %{sroa} | FileCheck %s --check-prefix=STAYS
; REDEFINE: %{callee} = may_let_a_thread_free
; RUN: %{guard} | FileCheck %s --check-prefix=FREED --implicit-check-not=kept
; RUN: %{sroa} | FileCheck %s --check-prefix=STAYS
; REDEFINE: %{callee} = harmless
; RUN: %{guard} | FileCheck %s --check-prefix=ALIVE
; RUN: %{sroa} | FileCheck %s --implicit-check-not=alloca --check-prefix=GONE

; The read of the next field shows nothing, since it comes before the call.
; FREED: the object may have been freed
; ALIVE: kept 1 value
define void @early_load(ptr dereferenceable(8) %p, ptr %out, i64 %n) {
entry:
  %field = getelementptr inbounds i8, ptr %p, i64 4
  %neighbour = load i32, ptr %field
  call void @callee(ptr %p)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %out, i64 %i
  %mark = load i32, ptr %at
  %is_marked = icmp eq i32 %mark, %neighbour
  br i1 %is_marked, label %use, label %latch
use:
  %gain = load i32, ptr %p
  store i32 %gain, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; STAYS: %local = alloca
; GONE: select i1 {{.*}}, i32
define i32 @chosen_load(ptr dereferenceable(4) %p, i1 %c) {
  %local = alloca i32
  store i32 1, ptr %local
  call void @callee(ptr %p)
  %chosen = select i1 %c, ptr %local, ptr %p
  %value = load i32, ptr %chosen
  ret i32 %value
}

declare void @may_free(ptr) nosync
declare void @may_let_a_thread_free(ptr) nofree
declare void @harmless(ptr) nofree nosync
