; It should print 7 and 42. Without the pass, LLVM 19 to 22 print 7 and junk on x86-64: the copy for
; %failed lands before the pad's label, and never runs.
; RUN: %opt -passes=ssa-pad-records %s | lli | FileCheck %s
; RUN: %opt -passes=ssa-pad-records -S %s | FileCheck %s --check-prefix=MOVED
; CHECK:      7
; CHECK-NEXT: {{^}}42{{$}}
; MOVED:      landingpad
; MOVED-NOT:  #dbg_value
; MOVED:      @__cxa_begin_catch
; MOVED-NEXT: #dbg_value(i32 %next

@format = constant [4 x i8] c"%d\0A\00"
@_ZTIi = external constant ptr

define void @throw_if(i1 %throws) noinline {
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 0, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  ret void
}

define i32 @retry(i32 %start, i32 %none) noinline personality ptr @__gxx_personality_v0 !dbg !3 {
entry:
  br label %try
try:
  %current = phi i32 [ %start, %entry ], [ %next, %catch ]
  %previous = phi i32 [ %none, %entry ], [ %failed, %catch ]
  %is.first = icmp eq i32 %current, 42
  invoke void @throw_if(i1 %is.first) to label %second unwind label %catch
second:
  invoke void @throw_if(i1 false) to label %done unwind label %catch
catch:
  %next = phi i32 [ 1, %try ], [ 2, %second ]
  %failed = phi i32 [ %current, %try ], [ 3, %second ]
  %pad = landingpad { ptr, i32 } catch ptr null
    #dbg_value(i32 %next, !4, !DIExpression(), !5)
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  call i32 (ptr, ...) @printf(ptr @format, i32 %previous)
  br label %try
done:
  ret i32 %previous
}

define i32 @main() {
  %result = call i32 @retry(i32 42, i32 7)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "retry.cpp", directory: "")
!3 = distinct !DISubprogram(name: "retry", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "next", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, scope: !3)
