; No access to memory that another thread can reach moves across what may synchronise.
; DEFINE: %{sync} = nothing
; DEFINE: %{remarks} = sed 's/^  ; SYNC/  %{sync}/' %s | %opt -passes='ssa-guard<force>,ssa-reuse<force>' \
; DEFINE:   -pass-remarks='ssa-(guard|reuse)' -disable-output 2>&1
; DEFINE: %{stays} = %{remarks} | FileCheck %s --check-prefix=PRIVATE --implicit-check-not='{{kept|reused load}}'
; DEFINE: %{moves} = %{remarks} | FileCheck %s --check-prefixes=SHARED,PRIVATE

; REDEFINE: %{sync} = call void @may_lock(ptr @flag)
; RUN: %{stays}
; REDEFINE: %{sync} = call void @may_poll(ptr @flag)
; RUN: %{stays}
; REDEFINE: %{sync} = fence acquire
; RUN: %{stays}
; REDEFINE: %{sync} = fence syncscope("singlethread") release
; RUN: %{stays}
; REDEFINE: %{sync} = cmpxchg ptr @flag, i32 0, i32 1 monotonic acquire
; RUN: %{stays}
; REDEFINE: %{sync} = cmpxchg ptr @flag, i32 0, i32 1 release monotonic
; RUN: %{stays}
; REDEFINE: %{sync} = cmpxchg ptr @flag, i32 0, i32 1 monotonic monotonic
; RUN: %{moves}
; REDEFINE: %{sync} = call void @never_locks(ptr @flag)
; RUN: %{moves}
; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s --check-prefix=FENCED

@flag = global i32 0
@total = global i32 0
@data = global [100 x i32] zeroinitializer

; SHARED: kept {{.*}} in a register
define void @promoted(ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  ; SYNC
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; SHARED: reused load
define void @carried(ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  ; SYNC
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr @data, i64 %i
  %old = load i32, ptr %here
  %ahead = getelementptr inbounds i32, ptr @data, i64 %next
  %new = load i32, ptr %ahead
  %sum = add i32 %old, %new
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %sum, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; No other thread has this pointer. LLVM's later passes are told of the call.
; PRIVATE: remark: {{.*}}reused load
; FENCED-LABEL: @private(
; FENCED:         call void asm sideeffect "", "~{memory}"()
; FENCED-NEXT:    call void @may_lock
define void @private(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @may_lock(ptr @flag)
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %in, i64 %i
  %old = load i32, ptr %here
  %ahead = getelementptr inbounds i32, ptr %in, i64 %next
  %new = load i32, ptr %ahead
  %sum = add i32 %old, %new
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %sum, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @may_lock(ptr) memory(argmem: readwrite) nounwind willreturn
declare void @may_poll(ptr) memory(argmem: read) nounwind willreturn
declare void @never_locks(ptr) memory(argmem: readwrite) nosync nounwind willreturn
