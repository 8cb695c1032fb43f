; With a phi for %x, simplifycfg could no longer send %entry straight to %done.
; RUN: %opt -passes='ssa-mem2reg<early>' -S %s | FileCheck %s
; RUN: %opt -passes=ssa-mem2reg -S %s | FileCheck %s --check-prefix=ALL
; ALL-NOT: alloca

; CHECK-LABEL: @joins_in_and(
; CHECK:       alloca
define i32 @joins_in_and(i1 %first, i1 %second) {
entry:
  %x = alloca i32
  store i32 0, ptr %x
  br i1 %first, label %right, label %join
right:
  store i32 1, ptr %x
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %second, %right ]
  br i1 %both, label %then, label %done
then:
  ret i32 7
done:
  %last = load i32, ptr %x
  ret i32 %last
}

; CHECK-LABEL: @joins_elsewhere(
; CHECK-NOT:   alloca
define i32 @joins_elsewhere(i1 %first, i1 %second) {
entry:
  %x = alloca i32
  store i32 0, ptr %x
  br i1 %first, label %right, label %join
right:
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %second, %right ]
  br i1 %both, label %then, label %done
then:
  store i32 1, ptr %x
  br label %done
done:
  %last = load i32, ptr %x
  ret i32 %last
}

; Promoted, simplifycfg would load %limit whatever %is_live says.
; CHECK-LABEL: @may_be_freed(
; CHECK:       alloca
define i1 @may_be_freed(ptr dereferenceable(1) align 1 %limit, i1 %is_live) {
entry:
  %slot = alloca ptr
  store ptr %limit, ptr %slot
  call void @flush()
  br i1 %is_live, label %right, label %join
right:
  %address = load ptr, ptr %slot
  %is_on = load i1, ptr %address
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %is_on, %right ]
  ret i1 %both
}

declare void @flush()
