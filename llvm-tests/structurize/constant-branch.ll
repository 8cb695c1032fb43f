; RUN: %opt -passes='ssa-structurize,verify<ssa-structured>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<while;no-undef>,verify<ssa-structured><while>' %s | lli -O0 | FileCheck %s --match-full-lines
; RUN: %opt -passes='ssa-structurize<do-while;no-switch>,verify<ssa-structured><do-while;no-switch>' %s | lli -O0 | FileCheck %s --match-full-lines
; CHECK: 18

; An if/else on a literal condition, so inverting the condition gives a constant, not an instruction.
; Prints: 18
define i32 @fixed(i32 %x) {
entry:
  br i1 false, label %never, label %always
never:
  %doubled = mul i32 %x, 2
  br label %join
always:
  %tripled = mul i32 %x, 3
  br label %join
join:
  %result = phi i32 [ %doubled, %never ], [ %tripled, %always ]
  ret i32 %result
}

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @fixed(i32 6)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  ret i32 0
}
