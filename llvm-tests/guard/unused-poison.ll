; RUN: %opt -passes='ssa-guard<force>' %s | lli | FileCheck %s
; In both nests %d is poison if j < k. The inner loop then ends before it uses %d, but its first trip runs.
; CHECK: stride 8
; CHECK-NEXT: failed 42

define void @limit(ptr %q, i64 %len, i32 %n, i32 %k) noinline {
entry:
  br label %outer
outer:
  %j = phi i32 [0, %entry], [%j1, %next]
  %d = sub nuw i32 %j, %k
  %last = zext i32 %d to i64
  br label %inner
inner:
  %i = phi i64 [0, %outer], [%i1, %latch]
  %ok = icmp ult i64 %i, %len
  br i1 %ok, label %body, label %fail
body:
  %p = getelementptr i32, ptr %q, i64 %i
  %v = load i32, ptr %p
  %stop = icmp eq i32 %v, 0
  br i1 %stop, label %next, label %latch
latch:
  %i1 = add i64 %i, 1
  %c = icmp ne i64 %i, %last
  br i1 %c, label %inner, label %next
next:
  %j1 = add nuw i32 %j, 1
  %e = icmp ult i32 %j1, %n
  br i1 %e, label %outer, label %done
fail:
  call i32 (ptr, ...) @printf(ptr @failed, i32 42)
  call void @exit(i32 0)
  unreachable
done:
  ret void
}

define void @stride(ptr %sum, ptr %q, i32 %n, i32 %k, i64 %m) noinline {
entry:
  br label %outer
outer:
  %j = phi i32 [0, %entry], [%j1, %next]
  %d = sub nuw i32 %j, %k
  %s = zext i32 %d to i64
  %jw = zext i32 %j to i64
  %loc = getelementptr i32, ptr %sum, i64 %jw
  %stop = icmp ult i32 %j, %k
  br label %inner
inner:
  %i = phi i64 [0, %outer], [%i1, %latch]
  %x = phi i64 [0, %outer], [%x1, %latch]
  %p = getelementptr i32, ptr %q, i64 %x
  store i32 7, ptr %p
  %v = load i32, ptr %loc
  %v1 = add i32 %v, 1
  store i32 %v1, ptr %loc
  br i1 %stop, label %next, label %latch
latch:
  %x1 = add i64 %x, %s
  %i1 = add i64 %i, 1
  %c = icmp ne i64 %i1, %m
  br i1 %c, label %inner, label %next
next:
  %j1 = add nuw i32 %j, 1
  %e = icmp ult i32 %j1, %n
  br i1 %e, label %outer, label %done
done:
  ret void
}

@a = global [8 x i32] zeroinitializer
@b = global [8 x i32] zeroinitializer
@strode = constant [11 x i8] c"stride %d\0A\00"
@failed = constant [11 x i8] c"failed %d\0A\00"

define i32 @main() {
  call void @stride(ptr @a, ptr @a, i32 1, i32 1, i64 2)
  %sum = load i32, ptr @a
  call i32 (ptr, ...) @printf(ptr @strode, i32 %sum)
  call void @limit(ptr @b, i64 0, i32 1, i32 1)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare void @exit(i32) noreturn
