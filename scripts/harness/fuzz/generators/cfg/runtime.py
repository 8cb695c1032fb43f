"""What the random functions call, and the `main` that calls them."""

from collections.abc import Sequence

CALLS_PER_FUNCTION = 16


def runtime(functions: Sequence[str], calls: int = CALLS_PER_FUNCTION, arguments: str = "") -> str:
    """`main` skips null entries of its list, so that llvm-reduce can delete any function."""
    table = ", ".join(f"i32 {index * index * 7919 + 1}" for index in range(16))
    entries = ", ".join(f"ptr {name}" for name in functions)
    return f"""\
@table = constant [16 x i32] [{table}]
@functions = global [{len(functions)} x ptr] [{entries}]
@checksum = global i64 0
@format = constant [13 x i8] c"f%d %016llx\\0A\\00"
@_ZTIi = external constant ptr

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define i64 @observe(i64 %value) noinline {{
  %old = load i64, ptr @checksum
  %mixed = xor i64 %old, %value
  %spread = mul i64 %mixed, -7046029254386353131
  %turned = call i64 @llvm.fshl.i64(i64 %spread, i64 %spread, i64 23)
  %new = add i64 %turned, 1
  store i64 %new, ptr @checksum
  ret i64 %new
}}

define i32 @may_throw(i1 %throws, i32 %value) noinline {{
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  %result = add i32 %value, 12345
  ret i32 %result
}}

define i32 @main() {{
entry:
  br label %function
function:
  %index = phi i32 [ 0, %entry ], [ %next, %latch ]
  %address = getelementptr ptr, ptr @functions, i32 %index
  %callee = load ptr, ptr %address
  %deleted = icmp eq ptr %callee, null
  store i64 0, ptr @checksum
  br i1 %deleted, label %latch, label %call
call:
  %calls = phi i64 [ 0, %function ], [ %more, %call ]
  %argument = phi i64 [ 0, %function ], [ %sum, %call ]
  %result = call i64 %callee(i64 %argument, i64 %calls{arguments})
  %sum = call i64 @observe(i64 %result)
  %more = add i64 %calls, 1
  %again = icmp ult i64 %more, {calls}
  br i1 %again, label %call, label %print
print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %index, i64 %sum)
  br label %latch
latch:
  %next = add i32 %index, 1
  %continue = icmp ult i32 %next, {len(functions)}
  br i1 %continue, label %function, label %exit
exit:
  ret i32 0
}}
"""


def catching(name: str, callee: str) -> str:
    """A function that hands on the callee's result, or -1 if it throws."""
    return f"""\
define i64 {name}(i64 %a, i64 %b) personality ptr @__gxx_personality_v0 {{
  %result = invoke i64 {callee}(i64 %a, i64 %b) noinline to label %return unwind label %catch
return:
  ret i64 %result
catch:
  %pad = landingpad {{ ptr, i32 }} catch ptr null
  %exception = extractvalue {{ ptr, i32 }} %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  ret i64 -1
}}
"""
