; RUN: %opt -passes='print<ssa-ranges>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='function(print<ssa-ranges>)' -disable-output %s 2>&1 | FileCheck %s --check-prefix=LOCAL

@table = global ptr @taken

; CHECK: %closed: i32 [3, 8]
; LOCAL: %closed: i32 full
define internal i32 @double(i32 %closed) {
  %twice = shl i32 %closed, 1
  ret i32 %twice
}

; CHECK: %escaped: i32 full
define internal i32 @taken(i32 %escaped) {
  ret i32 %escaped
}

; CHECK: %depth: i32 [0, 10]
define internal void @recurse(i32 %depth) {
entry:
  %more = icmp ult i32 %depth, 10
  br i1 %more, label %again, label %done
again:
  %deeper = add i32 %depth, 1
  call void @recurse(i32 %deeper)
  ret void
done:
  ret void
}

; CHECK: %mistyped: i32 full
define internal void @miscalled(i32 %mistyped) {
  ret void
}

define internal i32 @naked() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

; CHECK: %a: i32 [6, 16]
; CHECK: %from.assembly: i32 full
define void @main() {
  %a = call i32 @double(i32 3)
  %b = call i32 @double(i32 8)
  %c = call i32 @taken(i32 1)
  %from.assembly = call i32 @naked()
  call void @recurse(i32 0)
  call void @miscalled(i32 1)
  call void @miscalled(float 2.0)
  ret void
}
