; RUN: %opt -passes='ssa-mem2reg<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=alloca < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 12

; A !noundef load of a never-written slot, on a path that is not taken.
; Any marker for that undefined behaviour must stay on that path.
define i32 @pick(i1 %bad) {
entry:
  %never = alloca i32
  br i1 %bad, label %read, label %fine
read:
  %junk = load i32, ptr %never, !noundef !{}
  ret i32 %junk
fine:
  ret i32 12
}

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @pick(i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  ret i32 0
}

; CHECK-LABEL: entry:
; CHECK-NEXT:    br i1 %bad
; CHECK-LABEL: read:
; CHECK-NEXT:    store i1 true, ptr poison
; CHECK-NEXT:    ret i32 undef
