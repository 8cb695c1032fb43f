; RUN: split-file %s %t
; RUN: %opt -passes=ssa-repair -S %t/good.ll | FileCheck %s --implicit-check-not=ssa.variable --implicit-check-not=' phi '
; RUN: not %opt -passes=ssa-repair -S %t/types.ll 2>&1 | FileCheck %s --check-prefix=TYPES

; The invoke's result does not reach the pad.
; CHECK-LABEL: @unwinding(
; CHECK:       join:
; CHECK-NEXT:    %x.0 = phi i32 [ %x, %entry ], [ %x, %entry ], [ %y, %call ]
; CHECK-NEXT:    ret i32 %x.0
; CHECK:         landingpad
; CHECK-NEXT:    cleanup
; CHECK-NEXT:    ret i32 %x

; A record follows the definitions, but causes no phi.
; CHECK-LABEL: @records(
; CHECK:         %y = add i32 %x, 2
; CHECK-NEXT:    #dbg_value(!DIArgList(i32 %y, i32 %a),
; CHECK:       join:
; CHECK-NEXT:    #dbg_value(i32 poison,

; TYPES: ssa-repair on @f: %y differs in type from its !ssa.variable

;--- good.ll
declare i32 @make()
declare i32 @personality(...)

define i32 @unwinding(i32 %a) personality ptr @personality {
entry:
  %x = add i32 %a, 1, !ssa.variable !9
  switch i32 %a, label %call [ i32 0, label %join
                               i32 1, label %join ]
call:
  %y = invoke i32 @make() to label %join unwind label %pad, !ssa.variable !9
join:
  ret i32 %x
pad:
  landingpad {} cleanup
  ret i32 %x
}

define void @records(i32 %a, i1 %c) !dbg !3 {
entry:
  %x = add i32 %a, 1, !ssa.variable !9
  br i1 %c, label %then, label %join
then:
  %y = add i32 %x, 2, !ssa.variable !9
    #dbg_value(!DIArgList(i32 %x, i32 %a), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
  br label %join
join:
    #dbg_value(i32 %x, !5, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "repair.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "records", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "x", scope: !3, type: !DIBasicType(name: "int", size: 32))
!7 = !DILocation(line: 2, scope: !3)
!9 = !{!"x"}

;--- types.ll
define void @f() {
  %x = add i32 1, 1, !ssa.variable !{}
  %y = add i64 1, 1, !ssa.variable !{}
  ret void
}
