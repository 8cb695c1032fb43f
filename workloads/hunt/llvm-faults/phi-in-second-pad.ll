; Should print 42. Under `lli-22 phi-in-second-pad.ll` it prints 84.
; The second landing pad is reached from the first, and takes a phi of the loop's header by that way.
; With -opt-bisect-limit=0 the output is right.

target triple = "x86_64-pc-linux-gnu"

@format = constant [4 x i8] c"%d\0A\00"
@_ZTIi = external constant ptr

define i32 @throw() noinline {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define void @print(i64 %wide) noinline personality ptr @__gxx_personality_v0 {
entry:
  %first = trunc i64 %wide to i32
  br label %loop
loop:
  %a = phi i32 [ %first, %entry ], [ 0, %latch ]
  %b = phi i32 [ %first, %entry ], [ %next, %latch ]
  invoke i32 @throw() to label %returned unwind label %pad
returned:
  %copy = shl i32 %a, 0
  invoke i32 @throw() to label %latch unwind label %second.pad
latch:
  %next = phi i32 [ %copy, %returned ], [ 0, %pad ]
  %never = and i1 true, false
  br i1 %never, label %loop, label %end
pad:
  landingpad { ptr, i32 } catch ptr null
  invoke i32 @throw() to label %latch unwind label %second.pad
second.pad:
  %x = phi i32 [ 0, %returned ], [ %b, %pad ]
  %y = phi i32 [ %copy, %returned ], [ 0, %pad ]
  landingpad { ptr, i32 } catch ptr null
  %sum = add i32 %y, %x
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  br label %end
end:
  ret void
}

define i32 @main() {
  call void @print(i64 42)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
