; The code generator joins a pad to a block that only it jumps to, so a record there is moved too.
; RUN: %opt -passes=ssa-pad-records -S %s | FileCheck %s

declare void @work()
declare void @destroy()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @alone(
; CHECK:       {{^}}clean:
; CHECK-NEXT:    call void @destroy()
; CHECK-NEXT:    #dbg_value(i32 %n,
define void @alone() personality ptr @__gxx_personality_v0 !dbg !4 {
entry:
  invoke void @work() to label %second unwind label %pad
second:
  invoke void @work() to label %done unwind label %pad
pad:
  %n = phi i32 [ 1, %entry ], [ 2, %second ]
  %thrown = landingpad { ptr, i32 } cleanup
  br label %clean
clean:
    #dbg_value(i32 %n, !5, !DIExpression(), !6)
  call void @destroy()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @shared(
; CHECK:       {{^}}clean:
; CHECK-NEXT:    %m = phi
; CHECK-NEXT:    #dbg_value(i32 %m,
; CHECK-NEXT:    call void @destroy()
define void @shared() personality ptr @__gxx_personality_v0 !dbg !7 {
entry:
  invoke void @work() to label %second unwind label %pad
second:
  invoke void @work() to label %clean unwind label %pad
pad:
  %n = phi i32 [ 1, %entry ], [ 2, %second ]
  %thrown = landingpad { ptr, i32 } cleanup
  br label %clean
clean:
  %m = phi i32 [ %n, %pad ], [ 0, %second ]
    #dbg_value(i32 %m, !8, !DIExpression(), !9)
  call void @destroy()
  br label %done
done:
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "next-block.cpp", directory: "")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "alone", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "n", scope: !4, type: !3)
!6 = !DILocation(line: 1, scope: !4)
!7 = distinct !DISubprogram(name: "shared", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!8 = !DILocalVariable(name: "n", scope: !7, type: !3)
!9 = !DILocation(line: 1, scope: !7)
