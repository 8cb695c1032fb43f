; RUN: %opt -passes=ssa-phi-simplify -S < %s > %t.ll
; RUN: FileCheck %s --implicit-check-not=' phi ' < %t.ll
; RUN: %opt -passes=ssa-phi-simplify -S < %t.ll | diff %t.ll -

; The cycles are beyond instsimplify.
; RUN: %opt -passes='function(instsimplify,print<ssa-stats>)' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PEER
; PEER: @irreducible: {{.*}} phis=2
; PEER: @counters: {{.*}} phis=2
; PEER: @swaps: {{.*}} phis=2
; PEER: @dead_cycle: {{.*}} phis=1

declare i1 @more()
declare void @use(...)

; CHECK-LABEL: @trivial(
; CHECK:         @use(i32 %a, i32 %a)
; CHECK:       dead:
; CHECK-NEXT:    @use(i32 poison)
define void @trivial(i32 %a) {
entry:
  br label %one
one:
  %single = phi i32 [ %a, %entry ]
  br label %loop
loop:
  %self = phi i32 [ %single, %one ], [ %self, %loop ], [ 3, %dead ]
  call void (...) @use(i32 %single, i32 %self)
  br label %loop
dead:
  %nothing = phi i32 [ %nothing, %dead ]
  call void (...) @use(i32 %nothing)
  br i1 false, label %dead, label %loop
}

; CHECK-LABEL: @irreducible(
; CHECK:         @use(i32 %a)
define void @irreducible(i1 %c, i32 %a) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = phi i32 [ %a, %entry ], [ %r, %right ]
  br label %right
right:
  %r = phi i32 [ %a, %entry ], [ %l, %left ]
  call void (...) @use(i32 %r)
  br label %left
}

; CHECK-LABEL: @counters(
; CHECK:         %i = phi
; CHECK-NEXT:    %i.next = add i32 %i, 1
; CHECK-NEXT:    @use(i32 %i, i32 %i)
define void @counters() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ %j.next, %loop ], [ 0, %entry ]
  %i.next = add i32 %i, 1
  %j.next = add i32 %j, 1
  call void (...) @use(i32 %i, i32 %j)
  br label %loop
}

; CHECK-LABEL: @swaps(
; CHECK:         @use(i32 %a, i32 %a)
define void @swaps(i32 %a) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %a, %entry ], [ %y, %loop ]
  %y = phi i32 [ %a, %entry ], [ %x, %loop ]
  call void (...) @use(i32 %x, i32 %y)
  br label %loop
}

; CHECK-LABEL: @dead_cycle(
; CHECK:       loop:
; CHECK-NEXT:    br label %loop
define void @dead_cycle(i32 %a) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %term = mul i32 %a, %a
  %wider = shl i32 %sum, 1
  %next = add i32 %wider, %term
  br label %loop
}

; Merging the duplicates makes the last phi trivial.
; CHECK-LABEL: @duplicates(
; CHECK:         %p = phi i32 [ 1, %entry ], [ 2, %then ]
; CHECK:         ret i32 %p
define i32 @duplicates(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 1, %entry ], [ 2, %then ]
  %q = phi i32 [ 2, %then ], [ 1, %entry ]
  br i1 %d, label %again, label %last
again:
  br label %last
last:
  %r = phi i32 [ %p, %join ], [ %q, %again ]
  ret i32 %r
}
