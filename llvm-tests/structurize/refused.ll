; RUN: %opt -S %s > %t.before
; RUN: %opt -passes=ssa-structurize -pass-remarks-missed=ssa-structurize -S %s 2> %t.remarks | diff %t.before -
; RUN: FileCheck %s < %t.remarks
; RUN: not %opt -passes='ssa-structurize<strict>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=STRICT

declare i32 @personality(...)

declare void @barrier() convergent

; CHECK: not structurized: %switch ends in catchswitch
; STRICT: ssa-structurize on @funclets: not structurized: %switch ends in catchswitch
define void @funclets(ptr %f) personality ptr @personality {
entry:
  invoke void %f() to label %ok unwind label %switch
switch:
  %choice = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %choice []
  unreachable
ok:
  ret void
}

; CHECK: %entry ends in indirectbr
define void @computed(ptr %to) {
entry:
  indirectbr ptr %to, [label %a, label %b]
a:
  ret void
b:
  ret void
}

; CHECK: %b has a convergent call in a cycle with several entries
define void @tangled(i1 %c) convergent {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  call void @barrier()
  br i1 %c, label %a, label %done
done:
  ret void
}

; CHECK: %again has a call that must return at once
define void @tail(i1 %c) {
entry:
  br i1 %c, label %again, label %done
again:
  musttail call void @tail(i1 %c)
  ret void
done:
  ret void
}

; CHECK: %body defines a token
define void @token(i1 %a, i1 %b) {
entry:
  br label %head
head:
  br i1 %a, label %body, label %done
body:
  %token = call token @llvm.call.preallocated.setup(i32 0)
  br i1 %b, label %head, label %user
user:
  call void @llvm.call.preallocated.teardown(token %token)
  br label %done
done:
  ret void
}

; CHECK: %chained has a call that must return at once
define amdgpu_cs void @chain(i1 %c, ptr %next) {
entry:
  br i1 %c, label %chained, label %done
chained:
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, i32 -1, i32 inreg 0, i32 0, i32 0)
  unreachable
done:
  ret void
}

; CHECK: %entry has a convergence anchor that other blocks use
define void @anchored(i1 %c) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  %some = call token @llvm.experimental.convergence.anchor()
  br i1 %c, label %outer, label %inner
outer:
  call void @barrier() [ "convergencectrl"(token %all) ]
  ret void
inner:
  call void @barrier() [ "convergencectrl"(token %some) ]
  ret void
}
