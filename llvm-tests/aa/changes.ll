; RUN: %opt -aa-pipeline=basic-aa,ssa-aa -passes='require<ssa-dsg>,function(instcombine),function(simplifycfg<sink-common-insts>,gvn)' -S %s | FileCheck %s
; RUN: %opt -aa-pipeline=basic-aa,ssa-aa -passes='function(gvn)' -S %s | FileCheck %s --check-prefix=WITHOUT

define internal ptr @same(ptr %p) noinline {
  ret ptr %p
}

; The answers outlive a pass that changes the function.
; CHECK-LABEL: @forwarded(
; CHECK:        ret i32 1
; WITHOUT-LABEL: @forwarded(
; WITHOUT:      ret i32 %x
define i32 @forwarded(ptr %outside) {
  %slot = alloca i32
  %dead = add i32 1, 2
  %a = call ptr @same(ptr %slot)
  %b = load ptr, ptr %outside
  store i32 1, ptr %a
  store i32 2, ptr %b
  %x = load i32, ptr %a
  ret i32 %x
}

; One of the two loads comes to do the work of both.
; CHECK-LABEL: @sunk(
; CHECK:        store i32 2
; CHECK:        load i32, ptr %x
; CHECK:        load i32, ptr %y
define i32 @sunk(i1 %c) {
entry:
  %x = alloca i32
  %y = alloca i32
  %to.x = alloca ptr
  %to.y = alloca ptr
  store volatile ptr %x, ptr %to.x
  store volatile ptr %y, ptr %to.y
  store i32 1, ptr %x
  store i32 1, ptr %y
  br i1 %c, label %left, label %right
left:
  %p = load volatile ptr, ptr %to.x
  store i32 2, ptr %p
  br label %join
right:
  %q = load volatile ptr, ptr %to.y
  store i32 2, ptr %q
  br label %join
join:
  %u = load i32, ptr %x
  %v = load i32, ptr %y
  %difference = sub i32 %u, %v
  ret i32 %difference
}
