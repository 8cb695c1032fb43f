; Which allocas are promoted, and what the remarks say of the others.
; REQUIRES: llvm-22
; RUN: %opt -passes='ssa-mem2reg<check>' -S %s | FileCheck %s
; RUN: %opt -passes=ssa-mem2reg -disable-output -pass-remarks=ssa-mem2reg \
; RUN:   -pass-remarks-missed=ssa-mem2reg %s 2>&1 | FileCheck %s --check-prefix=REMARK

declare void @escape(ptr)

; CHECK-LABEL: @kept(
; CHECK-COUNT-7: alloca
; REMARK:      %volatile is not promoted: an access is volatile
; REMARK-NEXT: %punned is not promoted: it is accessed as another type
; REMARK-NEXT: %passed is not promoted: its address is passed to a call
; REMARK-NEXT: %itself is not promoted: its address is stored
; REMARK-NEXT: %indexed is not promoted: its address is used for more than loads and stores
; REMARK-NEXT: %dead.escape is not promoted: its address is passed to a call
; REMARK-NEXT: %late is not promoted: it is not in the entry block
define void @kept() {
  %volatile = alloca i32
  %punned = alloca i32
  %passed = alloca i32
  %itself = alloca ptr
  %indexed = alloca [2 x i32]
  %dead.escape = alloca i32
  store volatile i32 0, ptr %volatile
  store float 0.0, ptr %punned
  call void @escape(ptr %passed)
  store ptr %itself, ptr %itself
  %first = getelementptr [2 x i32], ptr %indexed, i32 0, i32 0
  store i32 0, ptr %first
  br label %next
next:
  %late = alloca i32
  ret void
dead:
  call void @escape(ptr %dead.escape)
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK-NEXT:    ret i32 %x
; REMARK-NEXT: promoted %slot, placing 0 phis
define i32 @atomic(i32 %x) {
  %slot = alloca i32
  store atomic i32 %x, ptr %slot seq_cst, align 4
  %v = load atomic i32, ptr %slot seq_cst, align 4
  ret i32 %v
}

; CHECK-LABEL: @pointers_to_pointers(
; CHECK-NEXT:    ret i32 5
define i32 @pointers_to_pointers() {
  %x = alloca i32
  %p = alloca ptr
  %pp = alloca ptr
  store ptr %x, ptr %p
  store ptr %p, ptr %pp
  %p.again = load ptr, ptr %pp
  %x.again = load ptr, ptr %p.again
  store i32 5, ptr %x.again
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @hints(
; CHECK-NEXT:    call void @llvm.assume(i1 true) [ "ignore"(ptr poison), "ignore"(ptr poison), "nonnull"(ptr %other) ]
; CHECK-NEXT:    ret i32 1
define i32 @hints(ptr %other) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %same = getelementptr i32, ptr %a, i32 0
  %far = addrspacecast ptr %b to ptr addrspace(1)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %a), "nonnull"(ptr %same), "nonnull"(ptr %other) ]
  call void (...) @llvm.fake.use(ptr %a, ptr %b, ptr %a, ptr addrspace(1) %far)
  store i32 1, ptr %a
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %v
}

; CHECK-LABEL: @odd_types(
; CHECK-NEXT:    ret <vscale x 4 x i32> %v
define <vscale x 4 x i32> @odd_types(<vscale x 4 x i32> %v, target("aarch64.svcount") %c) {
  %"\FF\FE" = alloca <vscale x 4 x i32>, addrspace(5)
  %1 = alloca target("aarch64.svcount")
  store target("aarch64.svcount") %c, ptr %1
  store <vscale x 4 x i32> %v, ptr addrspace(5) %"\FF\FE"
  %r = load <vscale x 4 x i32>, ptr addrspace(5) %"\FF\FE"
  ret <vscale x 4 x i32> %r
}
