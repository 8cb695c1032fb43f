; Work for the transforms that find none in ordinary C.

target triple = "x86_64-pc-linux-gnu"

define float @one_live_lane(<4 x float> %start, float %step, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %vector = phi <4 x float> [ %start, %entry ], [ %updated, %loop ]
  %lane = extractelement <4 x float> %vector, i32 2
  %sum = fadd float %lane, %step
  %updated = insertelement <4 x float> %vector, float %sum, i32 2
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %sum
}

define i32 @two_definitions(i32 %a, i1 %c) {
entry:
  %x = add i32 %a, 1, !ssa.variable !0
  br i1 %c, label %then, label %join
then:
  %y = mul i32 %x, 3, !ssa.variable !0
  br label %join
join:
  %known = phi i32 [ 1, %entry ], [ 2, %then ]
  %folds = add i32 %known, 5
  %result = xor i32 %x, %folds
  ret i32 %result
}

define void @pairs(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %this = getelementptr inbounds i32, ptr %in, i64 %i
  %that = getelementptr inbounds i32, ptr %in, i64 %next
  %a = load i32, ptr %this
  %b = load i32, ptr %that
  %sum = add i32 %a, %b
  store volatile i32 %sum, ptr %out
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{}
