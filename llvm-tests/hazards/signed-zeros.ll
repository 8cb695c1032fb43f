; Of two zeros, the machine code for maxnum picks by their order.
; RUN: %opt -passes='ssa-reuse<force>' -pass-remarks=ssa-reuse -disable-output %s 2>&1 | FileCheck %s --implicit-check-not='reused max'
; RUN: sed 's/maxnum/maximum/' %s | %opt -passes='ssa-reuse<force>' -pass-remarks=ssa-reuse -disable-output 2>&1 | FileCheck %s --check-prefix=ORDERED
; CHECK: reused load
; ORDERED: reused max

define void @swapped(ptr noalias %out, ptr %in, double %floor, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds double, ptr %in, i64 %i
  %old = load double, ptr %here
  %ahead = getelementptr inbounds double, ptr %in, i64 %next
  %new = load double, ptr %ahead
  %left = call double @llvm.maxnum.f64(double %old, double %floor)
  %right = call double @llvm.maxnum.f64(double %floor, double %new)
  %ratio = fdiv double %left, %right
  %to = getelementptr inbounds double, ptr %out, i64 %i
  store double %ratio, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
