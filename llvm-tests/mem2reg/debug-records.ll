; REQUIRES: llvm-22
; RUN: %opt -passes='ssa-mem2reg<check>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='#dbg_'

; CHECK-LABEL: @expressions(
; CHECK-NEXT:    #dbg_value(ptr poison, {{.*}}, !DIExpression(DW_OP_deref),
; CHECK-NEXT:    #dbg_value(i32 poison, [[WIDE:![0-9]+]], !DIExpression(),
; CHECK-NEXT:    #dbg_value(i32 %x, [[WIDE]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK-NEXT:    #dbg_value(ptr %p, [[WIDE]], !DIExpression(DW_OP_deref),
; CHECK-NEXT:    #dbg_value(i64 7, [[WIDE]], !DIExpression(),
define void @expressions(i32 %x, ptr %p) !dbg !3 {
  %part = alloca i32
  %fragment = alloca i32
  %indirect = alloca ptr
  %loaded = alloca i64
  %twice = alloca i64
    #dbg_value(ptr %twice, !5, !DIExpression(DW_OP_deref), !7)
    #dbg_declare(ptr %part, !5, !DIExpression(), !7)
    #dbg_declare(ptr %fragment, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !7)
    #dbg_declare(ptr %indirect, !5, !DIExpression(DW_OP_deref), !7)
    #dbg_value(ptr %loaded, !5, !DIExpression(DW_OP_deref), !7)
  store i32 %x, ptr %part
  store i32 %x, ptr %fragment
  store ptr %p, ptr %indirect
  store i64 7, ptr %loaded
  store i64 8, ptr %twice
  store i64 9, ptr %twice
  ret void
}

; CHECK-LABEL: @assignments(
; CHECK:       entry:
; CHECK-NEXT:    #dbg_value(i64 1, [[VAR:![0-9]+]],
; CHECK:       untracked:
; CHECK-NEXT:    #dbg_value(i64 2, [[VAR]],
; CHECK:       join:
; CHECK-NEXT:    %slot.0 = phi i64 [ 1, %entry ], [ 2, %untracked ], !dbg [[MERGED:![0-9]+]]
; CHECK-NEXT:    #dbg_value(i64 %slot.0, [[VAR]],
; CHECK-NEXT:    #dbg_value(i64 3, [[VAR]],
; CHECK:       [[MERGED]] = !DILocation(line: 0,
define i64 @assignments(i1 %c) !dbg !10 {
entry:
  %slot = alloca i64, !DIAssignID !14
    #dbg_assign(i1 poison, !11, !DIExpression(), !14, ptr %slot, !DIExpression(), !12)
  store i64 1, ptr %slot, !dbg !12, !DIAssignID !15
    #dbg_assign(i64 1, !11, !DIExpression(), !15, ptr %slot, !DIExpression(), !12)
  br i1 %c, label %untracked, label %join
untracked:
  store i64 2, ptr %slot, !dbg !13
  br label %join
join:
  %v = load i64, ptr %slot
  store i64 3, ptr %slot, !dbg !13, !DIAssignID !16
    #dbg_assign(i64 3, !11, !DIExpression(), !16, ptr poison, !DIExpression(), !13)
  ret i64 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !8}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "records.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "expressions", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "wide", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "assignments", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "tracked", scope: !10, file: !1, line: 6, type: !6)
!12 = !DILocation(line: 6, scope: !10)
!13 = !DILocation(line: 7, scope: !10)
!14 = distinct !DIAssignID()
!15 = distinct !DIAssignID()
!16 = distinct !DIAssignID()
