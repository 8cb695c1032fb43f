; RUN: %opt -passes='ssa-version-regions<guard=count>,early-cse' -pass-remarks-missed=ssa-version %s -o %t.bc 2>&1 | FileCheck %s
; RUN: lli -O0 %t.bc

@calls = global i32 0

; CHECK: no loop is copied: the guard would call itself
define void @helper() {
entry:
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  store i32 1, ptr @calls
  ret void
}

define i1 @count(i32 %region) {
  call void @helper()
  ret i1 true
}

; With a guard, neither this nor its caller is free of effects any more.
define void @pure() memory(none) nounwind willreturn {
entry:
  br label %loop
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}

define void @caller() memory(none) nounwind willreturn {
  call void @pure() memory(none)
  ret void
}

define i32 @main() {
  store i32 0, ptr @calls
  call void @caller()
  %calls = load i32, ptr @calls
  %status = sub i32 %calls, 1
  ret i32 %status
}
