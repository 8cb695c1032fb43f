; Until coro-split has run, no pass may add a read to the way out of a suspension: by then another
; thread may have freed the frame.

; RUN: %opt -passes='ssa-mem2reg<minimal>,ssa-essa,ssa-ssi,ssa-version-regions<guard=g;via-slots>' \
; RUN:   -pass-remarks-missed=ssa- -S %s 2> %t | FileCheck %s --implicit-check-not=phi
; RUN: FileCheck %s --check-prefix=REMARK < %t
; REMARK: no dead phi is placed: it is a coroutine that is not split yet
; REMARK-COUNT-3: left as it is: it is a coroutine that is not split yet

; RUN: not %opt -passes=ssa-annotate-cf -S %S/Inputs/structured-coroutine.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ANNOTATE
; ANNOTATE: ssa-annotate-cf on @f: it is a coroutine that is not split yet; run coro-split first

declare void @use(i32)

; CHECK:      loop:
; CHECK-NEXT:   %i.0 = phi i32 [ 0, %entry ], [ %next, %resume ]
; CHECK:      out:
; CHECK-NEXT:   ret void
define void @f(i32 %n) presplitcoroutine {
entry:
  %i = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %out [ i8 0, label %resume ]
resume:
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %last
last:
  call void @use(i32 %next)
  br label %out
out:
  ret void
}
