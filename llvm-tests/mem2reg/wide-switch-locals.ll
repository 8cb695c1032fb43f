; RUN: %opt -passes='ssa-mem2reg<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=alloca < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 10 32 0

; A switch whose every case has its own variable; cost must not be variables x successors
; (`shapes.py switch-interpreter N` is the large version).
define i32 @select(i32 %key) {
entry:
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  store i32 0, ptr %a
  store i32 0, ptr %b
  store i32 0, ptr %c
  switch i32 %key, label %join [
    i32 0, label %case.a
    i32 1, label %case.b
    i32 2, label %case.c
  ]
case.a:
  store i32 10, ptr %a
  br label %join
case.b:
  store i32 21, ptr %b
  br label %join
case.c:
  store i32 32, ptr %c
  br label %join
join:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %z = load i32, ptr %c
  %xy = add i32 %x, %y
  %sum = add i32 %xy, %z
  ret i32 %sum
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @select(i32 0)
  %r1 = call i32 @select(i32 2)
  %r2 = call i32 @select(i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}

; CHECK-LABEL: join:
; CHECK-NEXT:    %a.0 = phi i32 [ 0, %entry ], [ 10, %case.a ], [ 0, %case.b ], [ 0, %case.c ]
; CHECK-NEXT:    %b.0 = phi i32 [ 0, %entry ], [ 0, %case.a ], [ 21, %case.b ], [ 0, %case.c ]
; CHECK-NEXT:    %c.0 = phi i32 [ 0, %entry ], [ 0, %case.a ], [ 0, %case.b ], [ 32, %case.c ]
