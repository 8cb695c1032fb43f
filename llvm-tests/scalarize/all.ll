; RUN: %opt -passes='ssa-scalarize-phis<all>' -S %s | FileCheck %s --implicit-check-not='phi <2'

target datalayout = "E"

declare <2 x i32> @make()
declare void @use(...)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @edges(
; CHECK:       call.to.join:
; CHECK-DAG:     %made.i0 = extractelement <2 x i32> %made, i64 0
; CHECK:       dispatch:
; CHECK-NEXT:    catchswitch
; CHECK:       join:
; CHECK-NEXT:    %v.i0 = phi i32 [ %a.i0, %entry ], [ %a.i0, %entry ], [ %made.i0, %call.to.join ], [ 7, %handler ]
; CHECK-NEXT:    %v.i1 = phi i32 {{.*}} [ undef, %handler ]
; CHECK:         bitcast <2 x i32> {{%.*}} to i64
; CHECK:         extractelement <2 x i32> {{%.*}}, i32 %key
define void @edges(i32 %key, <2 x i32> %a) personality ptr @__CxxFrameHandler3 {
entry:
  switch i32 %key, label %call [ i32 0, label %join
                                 i32 1, label %join ]
call:
  %made = invoke <2 x i32> @make() to label %join unwind label %dispatch
dispatch:
  %caught = phi <2 x i32> [ %a, %call ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  call void (...) @use(<2 x i32> %caught) [ "funclet"(token %pad) ]
  catchret from %pad to label %join
join:
  %v = phi <2 x i32> [ %a, %entry ], [ %a, %entry ], [ %made, %call ], [ <i32 7, i32 undef>, %handler ]
  %bits = bitcast <2 x i32> %v to i64
  %lane = extractelement <2 x i32> %v, i32 %key
  call void (...) @use(i64 %bits, i32 %lane)
  ret void
}

; CHECK-LABEL: @operations(
; CHECK:         phi <vscale x 2 x i32>
; CHECK:         %p.next.i1 = getelementptr inbounds i32, ptr %p.i1, i64 1
; CHECK:         %n.next.i1 = call i32 @llvm.abs.i32(i32 %n.i1, i1 false)
; CHECK:         @llvm.uadd.with.overflow.v2i32
define void @operations(<2 x ptr> %base, <2 x i32> %a, <vscale x 2 x i32> %s) !dbg !3 {
entry:
  br label %loop
loop:
  %p = phi <2 x ptr> [ %base, %entry ], [ %p.next, %loop ]
  %n = phi <2 x i32> [ %a, %entry ], [ %n.next, %loop ]
  %scalable = phi <vscale x 2 x i32> [ %s, %entry ], [ zeroinitializer, %loop ]
  %p.next = getelementptr inbounds i32, <2 x ptr> %p, i64 1
  %n.next = call <2 x i32> @llvm.abs.v2i32(<2 x i32> %n, i1 false)
  %both = call { <2 x i32>, <2 x i1> } @llvm.uadd.with.overflow.v2i32(<2 x i32> %n, <2 x i32> %a)
; CHECK:         #dbg_value(i32 %n.i0, {{.*}} !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT:    #dbg_value(i32 %n.i1, {{.*}} !DIExpression(DW_OP_LLVM_fragment, 32, 32)
    #dbg_value(<2 x i32> %n, !5, !DIExpression(), !7)
  call void (...) @use(<2 x ptr> %p, { <2 x i32>, <2 x i1> } %both, <vscale x 2 x i32> %scalable)
  br label %loop
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "lanes.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "operations", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "n", scope: !3, type: !DIBasicType(name: "pair", size: 64))
!7 = !DILocation(line: 2, scope: !3)
