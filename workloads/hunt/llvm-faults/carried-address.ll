; LLVM's own fault, without the plugin: `opt -passes=loop-vectorize -force-vector-width=4`.
; It takes %ahead to be the same in all lanes, so from the second vector on, %here is three too low.
target triple = "x86_64-linux-gnu"
define void @f(ptr noalias %out, ptr %in, i64 %stride) {
entry:
  br label %loop
loop:
  %here = phi ptr [ %in, %entry ], [ %ahead, %loop ]
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %index = mul nsw i64 %next, %stride
  %ahead = getelementptr inbounds i64, ptr %in, i64 %index
  %old = load i64, ptr %here
  %new = load i64, ptr %ahead
  %sum = add i64 %old, %new
  %to = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %sum, ptr %to
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
