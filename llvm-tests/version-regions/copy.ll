; RUN: %opt -passes='ssa-version-regions<guard=pick>' -pass-remarks=ssa-version -pass-remarks-missed=ssa-version \
; RUN:   -S %s 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t
; RUN: %opt -passes='ssa-version-regions<guard=pick;via-slots>' -S %s | FileCheck %s --check-prefix=SLOTS
; RUN: %opt -passes='ssa-version-regions<guard=pick;via-slots>,ssa-mem2reg' -S %s | FileCheck %s --check-prefix=PROMOTED
; RUN: not %opt -passes=ssa-version-regions -disable-output %s 2>&1 | FileCheck %s --check-prefix=UNNAMED
; RUN: not %opt -passes='ssa-version-regions<guard=once>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=MISTYPED

; PROMOTED-NOT: alloca
; UNNAMED: write guard=NAME
; MISTYPED: the guard @once is not a function of type i1 (i32)

declare void @once() noduplicate
declare void @together() convergent

; REMARK: region 0 is the loop at %outer in @nest
; CHECK-LABEL: @nest(
; CHECK:      guard:
; CHECK-NEXT:   %use.copy = call i1 @pick(i32 0)
; CHECK-NEXT:   br i1 %use.copy, label %outer.copy.entry, label %outer.entry
; CHECK:        load i32, ptr %p, align 4, !alias.scope [[SCOPE:![0-9]+]]
; CHECK:        label %done, !llvm.loop [[ID:![0-9]+]]
; CHECK:      done:
; CHECK-DAG:    %x.0 = phi i32 [ %x, %latch ], [ %x.copy, %latch.copy ]
; CHECK-DAG:    %last = phi i32 [ %i, %latch ], [ %i.copy, %latch.copy ]
; CHECK:        %i.copy = phi i32 [ %next.copy, %latch.copy ], [ 0, %outer.copy.entry ]
; CHECK-NOT:    !llvm.loop [[ID]],
; CHECK:      inner.copy:
; CHECK-NOT:    !alias.scope [[SCOPE]]
; CHECK:        label %inner.copy, label %latch.copy, !ssa.region.copy
; SLOTS-LABEL: @nest(
; SLOTS-COUNT-3: alloca i32
; SLOTS-NOT:    {{alloca|phi}}
; SLOTS:      guard:
; SLOTS-NEXT:   store i32 0, ptr %i.slot
; SLOTS:      latch:
; SLOTS:        store i32 %i, ptr %last.slot
; SLOTS-NOT:    phi
; SLOTS:        ret i32
define i32 @nest(ptr %p, i1 %c) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  call void @llvm.experimental.noalias.scope.decl(metadata !1)
  %x = load i32, ptr %p, !alias.scope !1
  br i1 %c, label %inner, label %latch
latch:
  %next = add i32 %i, 1
  br i1 %c, label %outer, label %done, !llvm.loop !0
done:
  %last = phi i32 [ %i, %latch ]
  %sum = add i32 %last, %x
  ret i32 %sum
}

; REMARK: %a is not copied: it has a noduplicate call
; REMARK: %b is not copied: it has a convergent call
; REMARK: %taken is not copied: it has a block whose address is taken
; REMARK: %token is not copied: it has a token or an alloca
; REMARK: region 1 is the loop at %plain in @skipped
define ptr @skipped(i1 %c) {
entry:
  br label %a
a:
  call void @once()
  br i1 %c, label %a, label %b
b:
  call void @together()
  br i1 %c, label %b, label %taken
taken:
  br i1 %c, label %taken, label %token
token:
  %state = call token @llvm.coro.save(ptr null)
  br i1 %c, label %token, label %plain
plain:
  br i1 %c, label %plain, label %done
done:
  call i8 @llvm.coro.suspend(token %state, i1 false)
  ret ptr blockaddress(@skipped, %taken)
}

!0 = distinct !{!0}
!1 = !{!2}
!2 = distinct !{!2, !3}
!3 = distinct !{!3}
