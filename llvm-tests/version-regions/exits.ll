; A value leaves through a phi at the exit above its use, and a variable follows it there. If other
; code enters the exit too, phis stand wherever the paths meet.

; RUN: %opt -passes='ssa-version-regions<guard=pick>' -S %s | FileCheck %s

declare i32 @next()

; CHECK:      own:
; CHECK-NEXT:   %a.0 = phi i32 [ %a, %loop ], [ %a, %loop ], [ %a.copy, %loop.copy ], [ %a.copy, %loop.copy ]
; CHECK:      below:
; CHECK-NEXT:   #dbg_value(i32 %a.0,
; CHECK-NEXT:   ret i32 %a.0
; CHECK:      shared:
; CHECK-NEXT:   %b.1 = phi i32 [ %b, %latch ], [ %b.0, %detour ], [ %b.copy, %latch.copy ]
; CHECK-NEXT:   ret i32 %b.1
define i32 @f(i1 %c) !dbg !3 {
entry:
  br label %loop
loop:
  %a = call i32 @next()
  switch i32 %a, label %latch [ i32 0, label %own  i32 1, label %own ]
latch:
  %b = call i32 @next()
  switch i32 %b, label %loop [ i32 0, label %shared  i32 1, label %detour ]
own:
  br label %below
below:
    #dbg_value(i32 %a, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
  ret i32 %a
detour:
  br label %shared
shared:
  ret i32 %b
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "a", scope: !3)
