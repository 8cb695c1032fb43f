; RUN: %opt -passes=no-op-function -S < %s > %t.ll
; RUN: %opt -passes='ssa-phi-simplify<keep-lcssa>' -S < %s | diff %t.ll -
; RUN: %opt -passes=ssa-phi-simplify -S < %s | FileCheck %s

declare i32 @make()
declare void @use(...)

; CHECK-LABEL: @lookalikes(
; CHECK-COUNT-8: = phi
; CHECK:       exit:
; CHECK-NEXT:    ret i32 %made
define i32 @lookalikes(i32 %maybe.poison, i1 %c) {
entry:
  br label %loop
loop:
  %wraps = phi i32 [ 0, %entry ], [ %wraps.next, %loop ]
  %poisons = phi i32 [ 0, %entry ], [ %poisons.next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %y = phi i32 [ 2, %entry ], [ %x, %loop ]
  %f = phi i32 [ 3, %entry ], [ %f.next, %loop ]
  %g = phi i32 [ 3, %entry ], [ %g.next, %loop ]
  %late = phi i32 [ undef, %entry ], [ %made, %loop ]
  %partly = phi i32 [ undef, %entry ], [ %maybe.poison, %loop ]
  %wraps.next = add i32 %wraps, 1
  %poisons.next = add nsw i32 %poisons, 1
  %f.next = freeze i32 %maybe.poison
  %g.next = freeze i32 %maybe.poison
  %made = call noundef i32 @make()
  call void (...) @use(i32 %wraps, i32 %poisons, i32 %x, i32 %f, i32 %g, i32 %late, i32 %partly)
  br i1 %c, label %loop, label %exit
exit:
  %lcssa = phi i32 [ %made, %loop ]
  ret i32 %lcssa
}

@local = thread_local global i32 0

; A coroutine may wake up on another thread.
define void @threads(i1 %c) presplitcoroutine {
entry:
  %before = call ptr @llvm.threadlocal.address.p0(ptr @local)
  call i8 @llvm.coro.suspend(token none, i1 false)
  %after = call ptr @llvm.threadlocal.address.p0(ptr @local)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi ptr [ %before, %entry ], [ null, %then ]
  %q = phi ptr [ %after, %entry ], [ null, %then ]
  call void (...) @use(ptr %p, ptr %q)
  ret void
}
