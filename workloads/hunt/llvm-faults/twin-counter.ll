; LLVM's own fault, without the plugin: `opt -passes=indvars` folds %fits to true.
; f(200, 100) must call @fail: %j wraps, and %twin is poison then but never used.
declare void @fail() noreturn
declare void @use(i8)
define void @f(i8 %first, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i8 [ %first, %entry ], [ %j.next, %latch ]
  %twin = phi i8 [ %first, %entry ], [ %twin.next, %latch ]
  %done = icmp uge i8 %i, %n
  br i1 %done, label %exit, label %body
body:
  %fits = icmp ule i8 %first, %j
  br i1 %fits, label %latch, label %bad
latch:
  %i.next = add i8 %i, 1
  %j.next = add i8 %j, 1
  %twin.next = add nuw i8 %twin, 1
  br label %loop
bad:
  call void @fail()
  unreachable
exit:
  call void @use(i8 %twin)
  ret void
}
