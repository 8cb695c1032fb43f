; REQUIRES: llvm-22
; RUN: %opt -passes='ssa-mem2reg<check>' -S %s | FileCheck %s --implicit-check-not=' phi '

declare i1 @more()
declare noundef i32 @defined()
declare void @use(i32)

; CHECK-LABEL: @irreducible_cycle(
; CHECK:         ret i32 %start
define i32 @irreducible_cycle(i1 %c, i32 %start) {
entry:
  %x = alloca i32
  store i32 %start, ptr %x
  br i1 %c, label %left, label %right
left:
  %l = load i32, ptr %x
  store i32 %l, ptr %x
  br label %right
right:
  %r = load i32, ptr %x
  store i32 %r, ptr %x
  %again = call i1 @more()
  br i1 %again, label %left, label %done
done:
  ret i32 %r
}

; CHECK-LABEL: @constant_or_unwritten(
; CHECK:         call void @use(i32 9)
define void @constant_or_unwritten() {
entry:
  %x = alloca i32
  br label %head
head:
  %c = call i1 @more()
  br i1 %c, label %set, label %latch
set:
  store i32 9, ptr %x
  br label %latch
latch:
  %v = load i32, ptr %x
  call void @use(i32 %v)
  br label %head
}

; The slot may hold the %new of an earlier trip, so the phis stay though %new dominates the load.
; CHECK-LABEL: @earlier_trip_or_unwritten(
; CHECK:         %x.0 = phi i32 [ undef, %entry ], [ %x.1, %latch ]
; CHECK:         %x.1 = phi i32 [ %x.0, %head ], [ %new, %set ]
define void @earlier_trip_or_unwritten() {
entry:
  %x = alloca i32
  br label %head
head:
  %new = call i32 @defined()
  %c = call i1 @more()
  br i1 %c, label %set, label %latch
set:
  store i32 %new, ptr %x
  br label %latch
latch:
  %v = load i32, ptr %x
  call void @use(i32 %v)
  br label %head
}

; Branching on poison is undefined, so %flag is none below the branch.
; CHECK-LABEL: @not_poison_after_branch(
; CHECK:         ret i1 %flag
define i1 @not_poison_after_branch(i1 %flag) {
entry:
  %x = alloca i1
  br i1 %flag, label %set, label %join
set:
  store i1 %flag, ptr %x
  br label %join
join:
  %v = load i1, ptr %x
  ret i1 %v
}

; CHECK-LABEL: @ended_on_one_path(
; CHECK:         ret i32 %value
define i32 @ended_on_one_path(i1 %c, i32 %value) {
entry:
  %x = alloca i32
  store i32 %value, ptr %x
  br i1 %c, label %end, label %join
end:
  call void @llvm.lifetime.end.p0(ptr %x)
  br label %join
join:
  %v = load i32, ptr %x
  ret i32 %v
}
