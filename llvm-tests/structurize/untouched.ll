; What is structured stays as it is.
; RUN: %opt -passes='verify<ssa-structured>' -S %s > %t.before
; RUN: %opt -passes='ssa-structurize<no-undef;strict>' -S %s | diff %t.before -

declare i1 @test()

define i32 @shared_join(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %arm
                               i32 2, label %arm
                               i32 3, label %join ]
arm:
  %c = call i1 @test()
  br i1 %c, label %inner, label %join
inner:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %arm ], [ 2, %inner ]
  ret i32 %r
dead:
  ret i32 1
}

define void @both_loops() {
entry:
  br label %while
while:
  %more = call i1 @test()
  br i1 %more, label %do, label %done
do:
  br label %latch
latch:
  %again = call i1 @test()
  br i1 %again, label %do, label %while
done:
  unreachable
}
