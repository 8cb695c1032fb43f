; RUN: %opt -passes=ssa-range-assert %s -o %t.bc
; RUN: lli -O0 %t.bc
; RUN: %opt -passes='ssa-range-assert<tighten>' %s -o %t.tight.bc
; RUN: not --crash lli -O0 %t.tight.bc

define i32 @main(i32 %count) {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  %status = call i32 @tail(i32 0)
  ret i32 %status
}

define internal i32 @tail(i32 %x) {
  %same = musttail call i32 @identity(i32 %x)
  ret i32 %same
}

define internal i32 @identity(i32 %x) {
  ret i32 %x
}
