; What the guard has tested is recorded as scopes, and those of the input are trusted no further
; than they hold.
; RUN: %opt -passes='ssa-guard<force;no-cleanup>' -S %s | FileCheck %s
; RUN: %opt -passes='ssa-guard<force;no-cleanup>,aa-eval' -print-all-alias-modref-info -evaluate-aa-metadata \
; RUN:   -disable-output %s 2>&1 | FileCheck %s --check-prefix=ALIAS

; ALIAS-LABEL: Function: recorded:
; ALIAS-DAG:     NoAlias: %x = load {{.*}} <-> store i8 %y, ptr %to,
; ALIAS-DAG:     MayAlias: %x.copy = load {{.*}} <-> store i8 %y.copy, ptr %to.copy,
; ALIAS-LABEL: Function: for_one_trip:

; CHECK-LABEL: @recorded(
; CHECK:       {{^}}loop.entry:
; CHECK-NEXT:    fence syncscope("singlethread") seq_cst
; CHECK-NEXT:    call void @llvm.experimental.noalias.scope.decl(
define void @recorded(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %y = trunc i32 %x to i8
  %out = load ptr, ptr %p
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The store of one trip may hit what the next one loads. The copy has a scope of its own.
; CHECK-LABEL: @for_one_trip(
; CHECK:         ptrtoint ptr {{.*}} to i64
; CHECK:       {{^}}loop:
; CHECK:         call void @llvm.experimental.noalias.scope.decl(metadata [[SCOPE:![0-9]+]])
; CHECK:       {{^}}loop.copy:
; CHECK-NOT:     [[SCOPE]]{{[,)]|$}}
; CHECK:         br i1 %done.copy
define void @for_one_trip(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %y = load i32, ptr %p, !alias.scope !0
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %at, !noalias !0
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @for_all_trips(
; CHECK-NOT:     .copy
define void @for_all_trips(ptr %p, ptr %a, i64 %n) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = load i32, ptr %p, !alias.scope !0
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %at, !noalias !0
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Without a declaration, as after LLVM's loop versioning, nothing says how far a scope reaches.
; CHECK-LABEL: @undeclared(
; CHECK:       {{^}}loop.copy:
define void @undeclared(ptr %p, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = load i32, ptr %p, !alias.scope !0
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %at, !noalias !0
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
