; Each value below is poison when there are no arguments, and harmless. None may trap, whether the
; machine computes it or later passes fold it.
; RUN: %opt -passes=ssa-range-assert %s | lli -O0
; RUN: %opt -passes='function(ssa-range-assert)' %s | lli -O0
; RUN: %opt -passes='ssa-range-assert,cgscc(inline),function(sroa,instcombine<no-verify-fixpoint>)' %s | lli -O0
; RUN: %opt -passes='ssa-range-assert,ssa-range-assert' %s | lli -O0

; A value that comes from poison is still checked against its own range.
; RUN: %opt -passes='ssa-range-assert<tighten>' %s | not --crash lli -O0

@cell = global i8 100

define i32 @main(i32 range(i32 5, 9) %count) {
  %one = load volatile i8, ptr @cell
  %hundred = and i8 %one, 127
  call void @flags(i8 %hundred)
  call void @declared()
  %merged = call i8 @merges(i1 true, i8 poison)
  %other = call i8 @merges(i1 false, i8 7)
  %narrowed = call i8 @passed(i8 range(i8 0, 3) 9)
  %skipped = call i8 @unoptimized()
  %after = add i8 %skipped, 1
  ret i32 0
}

define void @flags(i8 %x) {
  %p = and i8 %x, 127
  %sum = add nsw i8 %p, %p
  %next = lshr i8 %sum, 4
  %product = mul nuw i8 %p, 3
  %difference = sub nuw i8 3, %p
  %shifted = shl nsw i8 %p, 1
  %overlong = lshr i8 5, %p
  %always = shl i8 %p, 9
  %from.always = or i8 %always, 1
  %narrow = trunc nuw i8 %p to i4
  %negative = sub i8 0, %p
  %wide = zext nneg i8 %negative to i32
  %inexact = lshr exact i8 %p, 3
  %from.inexact = add i8 %inexact, 1
  %joint = or disjoint i8 %p, 4
  %zero = and i8 %x, 1
  %bits = call i8 @llvm.ctlz.i8(i8 %zero, i1 true)
  %from.bits = add i8 %bits, 1
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 poison, i8 1)
  %result = extractvalue { i8, i1 } %pair, 0
  %from.undef = add nuw i8 undef, 200
  %slot = alloca i8
  store i8 poison, ptr %slot
  %loaded = load i8, ptr %slot
  %low = and i8 %loaded, 7
  %from.loaded = add i8 %low, 1
  ret void
}

define void @declared() {
  %loaded = load i8, ptr @cell, !range !{i8 1, i8 4}
  %from.loaded = add i8 %loaded, 1
  ret void
}

define internal i8 @merges(i1 %c, i8 %x) {
entry:
  %chosen = select i1 %c, i8 poison, i8 3
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %merged = phi i8 [ poison, %then ], [ 5, %entry ]
  %sum = add i8 %merged, %x
  ret i8 %sum
}

define internal i8 @passed(i8 %x) {
  %next = add i8 %x, 1
  ret i8 %next
}

define internal i8 @unoptimized() noinline optnone {
  %loaded = load i8, ptr @cell
  %p = and i8 %loaded, 127
  %sum = add nsw i8 %p, %p
  ret i8 %sum
}
