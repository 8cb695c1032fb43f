; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s
; RUN: %opt -passes='ssa-reuse<force;no-versioning>' -pass-remarks-missed=ssa-reuse -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNCOPIED
; UNCOPIED-COUNT-2: its first trips would have to be peeled, and the loop may not be copied

target triple = "x86_64-linux-gnu"
target datalayout = "e-m:e-i64:64-n8:16:32:64"

declare double @log(double)

; A result that is not finite sends the next two trips back to the copy, which makes both calls.
; CHECK-LABEL: @errors(
; CHECK:       entry:
; CHECK-NEXT:    br label %loop.copy
; CHECK:       loop:
; CHECK:         %new.log = call double @log
; CHECK:         fcmp olt double {{.*}}, 0x7FEFFFFFFFFFFFFF
; CHECK-NOT:     call
; CHECK:         br i1 {{.*}}, label %loop, label %loop.failed
; CHECK:       loop.copy:
; CHECK-NEXT:    %warm = phi i32 [ 0, %entry ], [ 0, %loop.failed ],
; CHECK-COUNT-2: call {{.*}}double @log
; CHECK:       loop.warmed:
; CHECK:         icmp eq i32 {{.*}}, 2
define void @errors(ptr noalias %out, ptr noalias %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds double, ptr %a, i64 %i
  %ahead = getelementptr inbounds double, ptr %here, i64 2
  %new = load double, ptr %ahead
  %new.log = call nnan double @log(double %new)
  %old = load double, ptr %here
  %old.log = call nnan double @log(double %old)
  %step = fsub double %new.log, %old.log
  store double %step, ptr %out
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; For the vectoriser, every trip divides, and does so before the old quotient is used.
; CHECK-LABEL: @flattened(
; CHECK:       loop:
; CHECK:         %old.part.carried = phi float [ [[NEW:%.*]], %latch ]
; CHECK:         [[QUOTIENT:%.*]] = fdiv float 1.0{{.*}}, %new
; CHECK:         [[NEW]] = select i1 %is.new, float [[QUOTIENT]], float 0.0
; CHECK:         fmul float %old.part.carried, 3.0
define void @flattened(ptr noalias %out, ptr noalias %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds float, ptr %a, i64 %i
  %old = load float, ptr %here
  %is.old = fcmp ogt float %old, 0.0
  br i1 %is.old, label %divide.old, label %middle
divide.old:
  %old.quotient = fdiv float 1.0, %old
  br label %middle
middle:
  %old.part = phi float [ 0.0, %loop ], [ %old.quotient, %divide.old ]
  %scaled = fmul float %old.part, 3.0
  %ahead = getelementptr inbounds float, ptr %a, i64 %next
  %new = load float, ptr %ahead
  %is.new = fcmp ogt float %new, 0.0
  br i1 %is.new, label %divide.new, label %latch
divide.new:
  %new.quotient = fdiv float 1.0, %new
  br label %latch
latch:
  %new.part = phi float [ %new.quotient, %divide.new ], [ 0.0, %middle ]
  %step = fsub float %new.part, %scaled
  %slot = getelementptr inbounds float, ptr %out, i64 %i
  store float %step, ptr %slot
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
