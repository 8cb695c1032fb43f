; A call that stands for another keeps only the promises of both.
; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s

; CHECK-LABEL: @weakened(
; CHECK:       {{^}}loop:
; CHECK:         %old.carried = phi double
; CHECK:         %new = call nofpclass(inf) double @llvm.exp.f64(double %b)
define void @weakened(ptr noalias %out, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds double, ptr %in, i64 %i
  %a = load double, ptr %here
  %old = call nofpclass(inf) double @llvm.exp.f64(double %a)
  %ahead = getelementptr inbounds double, ptr %in, i64 %next
  %b = load double, ptr %ahead
  %new = call noundef nofpclass(inf) double @llvm.exp.f64(double nofpclass(nan) %b)
  %sum = fadd double %old, %new
  %to = getelementptr inbounds double, ptr %out, i64 %i
  store double %sum, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @strict(
; CHECK-NOT:     @rounds
; CHECK:         %old = call double @rounds(
; CHECK:         %new = call double @rounds(
define void @strict(ptr noalias %out, ptr %in, i64 %n) strictfp {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds double, ptr %in, i64 %i
  %a = load double, ptr %here
  %old = call double @rounds(double %a) strictfp
  %ahead = getelementptr inbounds double, ptr %in, i64 %next
  %b = load double, ptr %ahead
  %new = call double @rounds(double %b) strictfp
  %to = getelementptr inbounds [2 x double], ptr %out, i64 %i
  store double %old, ptr %to
  %beside = getelementptr inbounds i8, ptr %to, i64 8
  store double %new, ptr %beside
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare double @rounds(double) memory(none) nounwind willreturn
