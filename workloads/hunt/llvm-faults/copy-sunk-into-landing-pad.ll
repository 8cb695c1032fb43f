; Should print 42. Under `lli-22 copy-sunk-into-landing-pad.ll` it crashes with SIGSEGV.
; The pass at fault is postra-machine-sink. Spilling %narrow leaves a dead copy to eax after the
; invoke. The pass sees that rax is live into the landing pad and sinks the copy there, where it
; overwrites the exception pointer. With -disable-postra-machine-sink the output is right.

target triple = "x86_64-pc-linux-gnu"

@format = constant [4 x i8] c"%d\0A\00"
@_ZTIi = external constant ptr
@stop = global i1 false

define void @throw_42(i64 %unused) noinline {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 42, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @main() {
  call i32 @run(i64 7)
  ret i32 0
}

define i32 @run(i64 %wide) noinline personality ptr @__gxx_personality_v0 {
entry:
  %narrow = trunc i64 %wide to i32
  br label %loop
loop:
  %last = phi i32 [ 0, %entry ], [ %narrow, %try ]
  ; Leaves one register, which %wide takes, so that %last is spilled.
  call void asm sideeffect "", "r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %wide)
  %stops = load volatile i1, ptr @stop
  br i1 %stops, label %done, label %try
try:
  invoke void @throw_42(i64 %wide) to label %loop unwind label %catch
done:
  ret i32 %last
catch:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %thrown = load i32, ptr %object
  call i32 (ptr, ...) @printf(ptr @format, i32 %thrown)
  call void @__cxa_end_catch()
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
