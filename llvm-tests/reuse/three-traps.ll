; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s

; Three loops in which a careless loop-carried reuse gives wrong code.
; 1. prev * prev must not be matched with cur * k.
define void @commutative(ptr noalias %out, ptr noalias %in, ptr %pi, <4 x i32> %k, i32 %n) {
entry:
  %init = load <4 x i32>, ptr %pi
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %prev = phi <4 x i32> [ %init, %entry ], [ %cur, %loop ]
  %p = getelementptr <4 x i32>, ptr %in, i32 %i
  %cur = load <4 x i32>, ptr %p
  %a = mul <4 x i32> %prev, %prev
  %b = mul <4 x i32> %cur, %k
  %r = sub <4 x i32> %a, %b
  %q = getelementptr <4 x i32>, ptr %out, i32 %i
  store <4 x i32> %r, ptr %q
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
; 2. A value computed with nsw must not stand in for one that may wrap.
define void @flags(ptr noalias %out, ptr noalias %out2, ptr noalias %in, ptr %pi, <4 x i32> %k, i32 %n) {
entry:
  %init = load <4 x i32>, ptr %pi
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %prev = phi <4 x i32> [ %init, %entry ], [ %cur, %loop ]
  %p = getelementptr <4 x i32>, ptr %in, i32 %i
  %cur = load <4 x i32>, ptr %p
  %a = add <4 x i32> %prev, %k
  %b = add nsw <4 x i32> %cur, %k
  %q = getelementptr <4 x i32>, ptr %out, i32 %i
  store <4 x i32> %a, ptr %q
  store <4 x i32> %b, ptr %out2
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
; 3. At distance 2, dividing by %init1 traps although a one-trip loop never does it.
define void @speculation(ptr noalias %out, ptr noalias %in, ptr %pi, ptr %pj, <4 x i32> %k, i32 %n) {
entry:
  %init1 = load <4 x i32>, ptr %pi
  %init2 = load <4 x i32>, ptr %pj
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %back2 = phi <4 x i32> [ %init2, %entry ], [ %back1, %loop ]
  %back1 = phi <4 x i32> [ %init1, %entry ], [ %cur, %loop ]
  %p = getelementptr <4 x i32>, ptr %in, i32 %i
  %cur = load <4 x i32>, ptr %p
  %a = udiv <4 x i32> %k, %back2
  %b = udiv <4 x i32> %k, %cur
  %r = sub <4 x i32> %a, %b
  %q = getelementptr <4 x i32>, ptr %out, i32 %i
  store <4 x i32> %r, ptr %q
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @commutative(
; CHECK:         %a = mul <4 x i32> %prev, %prev
; CHECK-LABEL: @flags(
; CHECK:         %a.carried = phi <4 x i32> [ %a.first, %entry ], [ %b, %loop ]
; CHECK:         %b = add <4 x i32> %cur, %k
; CHECK-LABEL: @speculation(
; CHECK:         [[DIVISOR:%.*]] = select i1 {{%.*}}, <4 x i32> %init1, <4 x i32> %init2
; CHECK-NEXT:    udiv <4 x i32> %k, [[DIVISOR]]
; CHECK:       loop:
; CHECK:         %b = udiv
; CHECK-NOT:     udiv
