; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' -S %s | FileCheck %s
; RUN: %opt -passes='ssa-structurize<while;no-undef>,verify<ssa-structured;while>' -S %s \
; RUN:   | FileCheck %s --check-prefix=WHILE --implicit-check-not=undef --implicit-check-not=poison
; RUN: %opt -passes='ssa-structurize<no-switch>,verify<ssa-structured;no-switch>' -S %s \
; RUN:   | FileCheck %s --check-prefix=BRANCHES

declare i1 @test()
declare i32 @get()
declare void @use(i32)
declare void @together() convergent

; CHECK-LABEL: @short_circuit(
; CHECK:        br i1 %a, label %dispatch, label %second, !prof
; CHECK:        %take = phi i1 [ true, %entry ], [ %b, %second ]
; CHECK-NEXT:   br i1 %take, label %then, label %done
define void @short_circuit(i1 %a, i1 %b) {
entry:
  br i1 %a, label %then, label %second, !prof !{!"branch_weights", i32 1, i32 9}
second:
  br i1 %b, label %then, label %done
then:
  call void @use(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @exits(
; CHECK:      exit:
; CHECK-NEXT:   %result = phi i32 [ 1, %spin ], [ 2, %two ]
; CHECK-LABEL: @endless(
; CHECK:        br i1 true, label %spin, label %exit
define i32 @exits(i1 %c) {
entry:
  br i1 %c, label %spin, label %two
spin:
  ret i32 1
two:
  ret i32 2
}

define i32 @endless() {
entry:
  br label %spin
spin:
  br label %spin
}

; The side exit moves into the loop, so %local need not escape. %found does.
; CHECK-LABEL: @search(
; CHECK:      head:
; CHECK-NOT:    phi
; CHECK:        @use(i32 %local)
; CHECK:      latch:
; CHECK-DAG:    %stay = phi i1
; CHECK-DAG:    %found.0 = phi i32 {{.*}}[ %found, %
; CHECK:        br i1 %stay, label %head, label %dispatch, !llvm.loop [[LOOP:![0-9]+]]
; CHECK:        @use(i32 %found.0)
; WHILE-LABEL: @search(
; WHILE:      header:
; WHILE-DAG:    phi i32 [ 0, %entry ]
; WHILE:        br i1 %stay, label %head, label %dispatch
define void @search() convergent {
entry:
  br label %head
head:
  %local = call i32 @get()
  %a = call i1 @test()
  br i1 %a, label %body, label %done
body:
  %b = call i1 @test()
  br i1 %b, label %side, label %rest
side:
  call void @use(i32 %local)
  br label %done
rest:
  %found = call i32 @get()
  %c = call i1 @test()
  br i1 %c, label %head, label %pinned, !llvm.loop !0
pinned:
  call void @together()
  call void @use(i32 %found)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @fall_through(
; CHECK:        switch i32 %x
; BRANCHES-LABEL: @fall_through(
; BRANCHES:     sub i32 %x, 1
; BRANCHES:     br i1 {{.*}}, label %low, label %case, !prof [[FIRST:![0-9]+]]
; BRANCHES:     [[FIRST]] = !{!"branch_weights", i32 5, i32 5}
define void @fall_through(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %low
                               i32 2, label %low
                               i32 7, label %high ], !prof !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
low:
  call void @use(i32 1)
  br label %high
high:
  call void @use(i32 2)
  br label %done
done:
  ret void
}

; CHECK: [[LOOP]] = distinct !{[[LOOP]], !{{[0-9]+}}}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
