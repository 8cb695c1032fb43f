; RUN: %opt -passes='ssa-demote<check>' -S %s | FileCheck %s --implicit-check-not=' phi '
; RUN: %opt -passes='ssa-demote<check>,ssa-mem2reg' -S %s | FileCheck %s --check-prefix=BACK --implicit-check-not=alloca
; BACK: @swap(

target datalayout = "A5"

declare i32 @make()
declare void @use(...)
declare i32 @personality(...)

; CHECK-LABEL: @swap(
; CHECK:         %a.slot = alloca i32, align 4, addrspace(5)
; CHECK:       loop:
; CHECK-NEXT:    %a = load i32, ptr addrspace(5) %a.slot
; CHECK-NEXT:    %b = load i32, ptr addrspace(5) %b.slot
; CHECK-NEXT:    @use(i32 %a)
; CHECK-NEXT:    store i32 %b, ptr addrspace(5) %a.slot
; CHECK-NEXT:    store i32 %a, ptr addrspace(5) %b.slot
define void @swap() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  call void (...) @use(i32 %a)
  br label %loop
}

; The exit wants the old value, which the store for the back edge destroys. It is loaded only once.
; CHECK-LABEL: @lost_copy(
; CHECK:       loop:
; CHECK-NEXT:    %i = load i32, ptr addrspace(5) [[ARRIVAL:%.*]],
; CHECK:         store i32 %next, ptr addrspace(5) [[ARRIVAL]],
; CHECK-NEXT:    store i32 %i, ptr addrspace(5) [[STAY:%.*]],
; CHECK:       exit:
; CHECK-NEXT:    %i.reload = load i32, ptr addrspace(5) [[STAY]],
; CHECK-NEXT:    @use(i32 %i.reload)
; CHECK-NEXT:    ret i32 %i.reload
define i32 @lost_copy(ptr %target) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  indirectbr ptr %target, [ label %loop, label %exit ]
exit:
  call void (...) @use(i32 %i)
  ret i32 %i
}

; Only the edge that carries the result is split, and undef is not stored.
; CHECK-LABEL: @terminator_results(
; CHECK:       entry:
; CHECK-NEXT:    alloca
; CHECK-NEXT:    switch
; CHECK:       call.to.join:
; CHECK-NEXT:    store i32 %made,
; CHECK:       asm.to.join:
; CHECK-NEXT:    store i32 %out,
; CHECK:       indirect:
; CHECK-NEXT:    ret i32 %out
define i32 @terminator_results(i32 %key) personality ptr @personality {
entry:
  switch i32 %key, label %join [ i32 0, label %call
                                 i32 1, label %asm ]
call:
  %made = invoke i32 @make() to label %join unwind label %pad
asm:
  %out = callbr i32 asm "", "=r,!i"() to label %join [label %indirect]
indirect:
  ret i32 %out
join:
  %result = phi i32 [ undef, %entry ], [ %made, %call ], [ %out, %asm ]
  ret i32 %result
pad:
  landingpad {} cleanup
  ret i32 0
dead:
  %never = phi i32 [ %never, %dead ]
  call void (...) @use(i32 %result, i32 %never)
  br label %dead
}

; What the slot held before may be poison, which undef must not become.
; CHECK-LABEL: @undef_over_poison(
; CHECK:       skip:
; CHECK-NEXT:    %x.reload = load
; CHECK-NEXT:    @use(i32 %x.reload)
; CHECK-NEXT:    store i32 undef,
define i32 @undef_over_poison(i32 %a, i1 %c) {
entry:
  %x = add nsw i32 %a, 1
  br i1 %c, label %skip, label %join
skip:
  call void (...) @use(i32 %x)
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ undef, %skip ]
  ret i32 %result
}

; CHECK-LABEL: @builtin_setjmp(
; CHECK-COUNT-2: alloca
define void @builtin_setjmp(ptr %buffer) {
entry:
  %kept = call i32 @make()
  call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  br label %next
next:
  %scratch = add i32 %kept, 1
  br label %last
last:
  call void (...) @use(i32 %scratch)
  ret void
}
