; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' -S %s | FileCheck %s

declare void @work(i32)

; The second test becomes the flag, with its compare inverted.
; CHECK-LABEL: @either(
; CHECK: %big = icmp sge i32 %x, 5
; CHECK: %take = phi i1 [ true, %entry ], [ %big, %test ]{{$}}
define void @either(i1 %a, i32 %x) {
entry:
  br i1 %a, label %then, label %test
test:
  %big = icmp slt i32 %x, 5
  br i1 %big, label %done, label %then
then:
  call void @work(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @weighted(
; CHECK: br i1 %b, label %dispatch, label %via, !prof
define void @weighted(i1 %a, i1 %b) {
entry:
  br i1 %a, label %then, label %test
test:
  br i1 %b, label %then, label %done, !prof !{!"branch_weights", i32 1, i32 9}
then:
  call void @work(i32 0)
  br label %done
done:
  ret void
}

; All that passes %first is bound for %second, so no number is carried.
; CHECK-LABEL: @one_destination(
; CHECK-NOT: phi i32
; CHECK: ret void
define void @one_destination(i1 %a, i1 %b, i1 %c, i1 %d) {
entry:
  br i1 %a, label %first, label %test
test:
  br i1 %b, label %first, label %second
first:
  call void @work(i32 1)
  br i1 %c, label %second, label %done
second:
  call void @work(i32 2)
  br label %done
done:
  ret void
}
