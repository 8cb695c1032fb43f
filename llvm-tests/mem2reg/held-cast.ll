; A cast of an address frees its alloca too, once the slot that held it is gone.
; RUN: %opt -passes=ssa-mem2reg -pass-remarks-missed=ssa-mem2reg -S %s 2>&1 | FileCheck %s

; CHECK:      define i32 @f(
; CHECK-NEXT:   ret i32 1
define i32 @f() {
  %a = alloca i32
  %holder = alloca ptr
  %cast = getelementptr i32, ptr %a, i64 0
  store ptr %cast, ptr %holder
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}
