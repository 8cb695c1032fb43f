define void @f() presplitcoroutine {
entry:
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %resumed = icmp eq i8 %state, 0
  br i1 %resumed, label %resume, label %out
resume:
  br label %out
out:
  ret void
}
