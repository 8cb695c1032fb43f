; RUN: %opt -passes=ssa-phi-fold -S %s | FileCheck %s

declare void @use(...)

; The stand-in loses the flag that the folded addition lacks.
; CHECK-LABEL: @simplified_or_available(
; CHECK:         %a1 = add i32 1, %a
; CHECK:       join:
; CHECK-NEXT:    %y = phi i32 [ 5, %entry ], [ 5, %entry ], [ %a1, %other ]
; CHECK-NEXT:    ret i32 %y
define i32 @simplified_or_available(i32 %key, i32 %a) {
entry:
  switch i32 %key, label %other [ i32 0, label %join
                                  i32 1, label %join ]
other:
  %a1 = add nsw i32 1, %a
  call void (...) @use(i32 %a1)
  br label %join
join:
  %x = phi i32 [ 4, %entry ], [ 4, %entry ], [ %a, %other ]
  %y = add i32 %x, 1
  ret i32 %y
}

; CHECK-LABEL: @expression(
; CHECK:       join:
; CHECK-NEXT:    %big = phi i1 [ false, %entry ], [ true, %then ]
; CHECK-NEXT:    ret i1 %big
define i1 @expression(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %x = phi i32 [ 1, %entry ], [ 7, %then ]
  %y = phi i32 [ 2, %entry ], [ 3, %then ]
  %product = mul i32 %x, %y
  %big = icmp ugt i32 %product, 9
  ret i1 %big
}

; One edge would gain the addition, and the division would give a NaN of the compiler's making.
; CHECK-LABEL: @not_folded(
; CHECK:         %y = add i32 %x, 1
; CHECK-NEXT:    %g = fdiv float %f, %f
define void @not_folded(i1 %c, i32 %a) {
entry:
  br i1 %c, label %then, label %join
then:
  %elsewhere = add i32 %a, 1
  call void (...) @use(i32 %elsewhere)
  br label %join
join:
  %x = phi i32 [ %a, %entry ], [ 7, %then ]
  %f = phi float [ 0.0, %entry ], [ 1.0, %then ]
  %y = add i32 %x, 1
  %g = fdiv float %f, %f
  call void (...) @use(i32 %y, float %g)
  ret void
}

; CHECK-LABEL: @back_edge(
; CHECK:       loop:
; CHECK-NEXT:    %old = phi i32 [ 9, %entry ], [ %new, %loop ]
; CHECK-NEXT:    %current = load
define void @back_edge(ptr %p) {
entry:
  br label %loop
loop:
  %previous = phi i32 [ 3, %entry ], [ %current, %loop ]
  %current = load volatile i32, ptr %p
  %old = mul i32 %previous, %previous
  %new = mul i32 %current, %current
  call void (...) @use(i32 %old, i32 %new)
  br label %loop
}

@table = global [4 x i8] zeroinitializer

; The target decides how fmuladd rounds, and the address would be computed on both edges.
; CHECK-LABEL: @not_for_the_compiler(
; CHECK:         %sum = call double @llvm.fmuladd
; CHECK-NEXT:    %address = getelementptr
define void @not_for_the_compiler(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %x = phi double [ 0.1, %entry ], [ 0.3, %then ]
  %i = phi i64 [ ptrtoint (ptr @use to i64), %entry ], [ 1, %then ]
  %sum = call double @llvm.fmuladd.f64(double %x, double 10.0, double -1.0)
  %address = getelementptr i8, ptr @table, i64 %i
  call void (...) @use(double %sum, ptr %address)
  ret void
}
