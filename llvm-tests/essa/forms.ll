; RUN: %opt -passes='ssa-essa<check>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes='print<ssa-sigmas;check>' -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=FACTS
; RUN: %opt -passes=ssa-essa -S < %t.ll > %t.again.ll
; RUN: %opt -S < %t.ll | diff - %t.again.ll
; RUN: %opt -passes=ssa-phi-simplify -S %t.ll | FileCheck %s --check-prefix=UNDONE
; RUN: %opt -passes='ssa-essa<pointers;check>' -S %s | FileCheck %s --check-prefix=POINTERS
; RUN: %opt -passes='ssa-essa<lean;check>' -S %s | FileCheck %s --check-prefix=LEAN
; RUN: not %opt -passes='print<ssa-sigmas;check>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PLAIN

; UNDONE-NOT: = phi
; PLAIN: not in e-SSA: %x has no sigma from %entry to

declare void @use(...)
declare i32 @personality(...)

; CHECK-LABEL: @both_operands(
; CHECK:      entry.to.join:
; CHECK-NEXT:   [[ELSE:%x.sigma.*]] = phi i32 [ %x, %entry ]
; CHECK-NEXT:   br label %join
; CHECK:      then:
; CHECK-DAG:    [[Y:%y.sigma.*]] = phi i32 [ %y, %entry ]
; CHECK-DAG:    [[THEN:%x.sigma.*]] = phi i32 [ %x, %entry ]
; CHECK:        @use(i32 [[Y]])
; CHECK:        %x.0 = phi i32 [ [[ELSE]], %entry.to.join ], [ [[THEN]], %then ]
; CHECK-NEXT:   ret i32 %x.0
; FACTS-LABEL: Sigmas of @both_operands:
; FACTS-DAG:    = %x from %entry to %entry.to.join: %x sge %y
; FACTS-DAG:    = %y from %entry to %then: %y sgt %x
; LEAN-LABEL: @both_operands(
; LEAN-NOT:     %x.sigma
; LEAN:         %y.sigma = phi
; LEAN-NOT:     %x.sigma
; LEAN:         ret i32 %x
define i32 @both_operands(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %then, label %join
then:
  call void (...) @use(i32 %y)
  br label %join
join:
  ret i32 %x
}

; The false edge of an `and` teaches nothing, and so stays whole.
; CHECK-LABEL: @logic(
; CHECK:        br i1 %both, label %then, label %join
; FACTS-LABEL: Sigmas of @logic:
; FACTS-DAG:    = %x from %entry to %then: %x sge 0
; FACTS-DAG:    = %y from %entry to %then: (zext %y to i32) ne 7 and (zext %y to i32) ult 100
define void @logic(i32 %x, i8 %y) {
entry:
  %wide = zext i8 %y to i32
  %negative = icmp slt i32 %x, 0
  %natural = xor i1 %negative, true
  %seven = icmp eq i32 %wide, 7
  %large = icmp uge i32 %wide, 100
  %bad = select i1 %seven, i1 true, i1 %large
  %good = xor i1 true, %bad
  %both = and i1 %natural, %good
  br i1 %both, label %then, label %join
then:
  call void (...) @use(i32 %x, i8 %y)
  br label %join
join:
  ret void
}

; CHECK-LABEL: @duplicate_edges(
; CHECK:      low:
; CHECK-NEXT:   %x.sigma{{.*}} = phi i32 [ %x, %entry ], [ %x, %entry ]
; FACTS-LABEL: Sigmas of @duplicate_edges:
; FACTS-DAG:    to %low: %x in {1, 2}
; FACTS-DAG:    to %other: %x not in {1, 2}
define i32 @duplicate_edges(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %low
                                i32 3, label %other
                                i32 2, label %low ]
low:
  ret i32 %x
other:
  ret i32 %x
}

; The compare names %x, while its branch comes after a sigma.
; FACTS-LABEL: Sigmas of @early_compare:
; FACTS:        = %x from %entry to %next: %x ugt 2
; FACTS:        = %x from %next to %then: %x ult 9
define i32 @early_compare(i32 %x) {
entry:
  %small = icmp ult i32 %x, 9
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %next, label %else
next:
  br i1 %small, label %then, label %else
then:
  ret i32 %x
else:
  ret i32 0
}

; CHECK-LABEL: @pointer(
; CHECK-NOT:    phi
; POINTERS-LABEL: @pointer(
; POINTERS:     %p.sigma = phi ptr [ %p, %entry ]
; POINTERS:     load i32, ptr %p.sigma
define i32 @pointer(ptr %p) {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %none, label %some
some:
  %value = load i32, ptr %p
  ret i32 %value
none:
  ret i32 0
}

; CHECK-LABEL: @invoked(
; CHECK:        %x.sigma = phi i32 [ %x, %ok ]
define i32 @invoked(ptr %f) personality ptr @personality {
entry:
  %x = invoke i32 %f() to label %ok unwind label %pad
ok:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %some
some:
  ret i32 %x
pad:
  landingpad i8 cleanup
  br label %done
done:
  ret i32 0
dead:
  %self = add i32 %self, %x
  br label %done
}
