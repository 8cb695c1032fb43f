; RUN: %opt -passes='ssa-mem2reg<check>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=alloca < %t.ll
; RUN: lli %t.ll | FileCheck %s --check-prefix=RESULT --match-full-lines
; RESULT: 243

; A loop-carried variable described by #dbg_declare. After promotion a #dbg_value must
; follow the header phi and stand at each former store.
define i32 @grow(i32 %limit) !dbg !3 {
entry:
  %power = alloca i32
    #dbg_declare(ptr %power, !5, !DIExpression(), !7)
  store i32 1, ptr %power, !dbg !7
  br label %head
head:
  %current = load i32, ptr %power, !dbg !7
  %small = icmp ult i32 %current, %limit
  br i1 %small, label %body, label %done
body:
  %tripled = mul i32 %current, 3
  store i32 %tripled, ptr %power, !dbg !7
  br label %head
done:
  ret i32 %current
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "grow.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "grow", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{!6, !6})
!5 = !DILocalVariable(name: "power", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %r0 = call i32 @grow(i32 100)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  ret i32 0
}

; CHECK-LABEL: entry:
; CHECK-NEXT:    #dbg_value(i32 1, [[VAR:![0-9]+]], !DIExpression(), [[NO_LINE:![0-9]+]])
; CHECK-LABEL: head:
; CHECK-NEXT:    %power.0 = phi i32 [ 1, %entry ], [ %tripled, %body ], !dbg [[STORES:![0-9]+]]
; CHECK-NEXT:    #dbg_value(i32 %power.0, [[VAR]], !DIExpression(), [[NO_LINE]])
; CHECK:         %tripled = mul
; CHECK-NEXT:    #dbg_value(i32 %tripled, [[VAR]], !DIExpression(), [[NO_LINE]])
; CHECK-DAG:   [[NO_LINE]] = !DILocation(line: 0,
; CHECK-DAG:   [[STORES]] = !DILocation(line: 2,
