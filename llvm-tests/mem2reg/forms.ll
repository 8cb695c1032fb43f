; RUN: %opt -passes='ssa-mem2reg<check>' -S %s | FileCheck %s --implicit-check-not=' phi '
; RUN: %opt -passes='ssa-mem2reg<pruned;no-simplify;check>' -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,USELESS --implicit-check-not=' phi '
; RUN: %opt -passes='ssa-mem2reg<semi-pruned;check>' -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SEMI --implicit-check-not=' phi '
; RUN: %opt -passes='ssa-mem2reg<minimal;check>' -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SEMI,MINIMAL --implicit-check-not=' phi '
; RUN: %opt -passes='print<ssa-idf>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=IDF --match-full-lines

; CHECK:   %live.0 = phi i32 [ 1, %entry ], [ 2, %then ]
; SEMI:    %dead.0 = phi i32 [ 3, %entry ], [ 4, %then ]
; MINIMAL: %local.0 = phi i32 [ 5, %entry ], [ 6, %then ]
; USELESS: %same.0 = phi i32 [ 7, %entry ], [ 7, %then ]

; IDF:      IDF for @forms:
; IDF-NEXT:   %live
; IDF-NEXT:     defining: %entry %then
; IDF-NEXT:     live-in: %0
; IDF-NEXT:     phis: %0
; IDF-NEXT:   %dead
; IDF-NEXT:     defining: %entry %then
; IDF-NEXT:     live-in: %then
; IDF-NEXT:     phis:
define i32 @forms(i1 %c) {
entry:
  %live = alloca i32
  %dead = alloca i32
  %local = alloca i32
  %same = alloca i32
  store i32 1, ptr %live
  store i32 3, ptr %dead
  store i32 5, ptr %local
  store i32 7, ptr %same
  br i1 %c, label %then, label %0
then:
  store i32 2, ptr %live
  %crossed = load i32, ptr %dead
  store i32 4, ptr %dead
  store i32 6, ptr %local
  %nearby = load i32, ptr %local
  store i32 7, ptr %same
  br label %0
0:
  %a = load i32, ptr %live
  %b = load i32, ptr %same
  %sum = add i32 %a, %b
  ret i32 %sum
}
