"""What the functions call, and a `main` that prints a line for each: its failures, and a hash."""

from collections.abc import Sequence

from .function import Function

# A call is given up after 100 trips, since a slip can make a loop endless.
SUPPORT = r"""
@way_out = global [128 x i64] zeroinitializer, align 16
@hash = global i64 0
@trips = global i64 0
@failures = global i64 0
@format = constant [13 x i8] c"%s %lld %llx\00"

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @note(i64 %value) noinline {
  %old = load i64, ptr @hash
  %high = lshr i64 %old, 29
  %folded = xor i64 %old, %high
  %sum = add i64 %folded, %value
  %product = mul i64 %sum, -7046029254386353131
  %new = add i64 %product, 1
  store i64 %new, ptr @hash
  ret void
}

define void @fail(i64 %site) noinline noreturn {
  call void @note(i64 %site)
  %old = load i64, ptr @failures
  %new = add i64 %old, 1
  store i64 %new, ptr @failures
  call void @_longjmp(ptr @way_out, i32 1)
  unreachable
}

define void @leave_if(i1 %leaves) noinline {
  br i1 %leaves, label %leave, label %stay
leave:
  call void @_longjmp(ptr @way_out, i32 1)
  unreachable
stay:
  ret void
}

define void @trip() noinline {
  %old = load i64, ptr @trips
  %new = add i64 %old, 1
  store i64 %new, ptr @trips
  %is_endless = icmp ugt i64 %new, 100
  call void @leave_if(i1 %is_endless)
  ret void
}

define i1 @bit(i64 %pattern) noinline {
  %trips = load i64, ptr @trips
  %place = urem i64 %trips, 3
  %shifted = lshr i64 %pattern, %place
  %bit = trunc i64 %shifted to i1
  ret i1 %bit
}

define void @attempt(ptr %unpack, ptr %function, i64 %input) noinline {
  store i64 0, ptr @trips
  %jumped = call i32 @_setjmp(ptr @way_out) returns_twice
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %call, label %end
call:
  call void %unpack(ptr %function, i64 %input)
  br label %end
end:
  %trips = load volatile i64, ptr @trips
  call void @note(i64 %trips)
  ret void
}

define void @exhaust(ptr %name, ptr %unpack, ptr %function, i64 %inputs) noinline {
entry:
  store i64 0, ptr @hash
  store i64 0, ptr @failures
  br label %loop
loop:
  %input = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @attempt(ptr %unpack, ptr %function, i64 %input)
  %next = add i64 %input, 1
  %more = icmp ult i64 %next, %inputs
  br i1 %more, label %loop, label %end
end:
  %failures = load i64, ptr @failures
  %hash = load i64, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i64 %failures, i64 %hash)
  call i32 @putchar(i32 10)
  ret void
}
"""


def unpacker(count: int, bits: int) -> str:
    """Calls a function with the arguments that lie side by side in one number."""
    lines = [f"define void @unpack.{count}.{bits}(ptr %function, i64 %input) {{"]
    for index in range(count):
        lines.append(f"  %shifted{index} = lshr i64 %input, {index * bits}")
        lines.append(f"  %part{index} = trunc i64 %shifted{index} to i{bits}")
    arguments = ", ".join(f"i{bits} %part{index}" for index in range(count))
    return "\n".join([*lines, f"  call void %function({arguments})", "  ret void", "}"])


def runtime(functions: Sequence[Function]) -> str:
    parts, calls = [SUPPORT], []
    for it in functions:
        name, count = it.name, len(it.parameters)
        parts.append(f'@name.{name} = constant [{len(name) + 1} x i8] c"{name}\\00"')
        pointers = f"ptr @name.{name}, ptr @unpack.{count}.{it.bits}, ptr @{name}"
        calls.append(f"  call void @exhaust({pointers}, i64 {1 << count * it.bits})")
    parts += sorted({unpacker(len(it.parameters), it.bits) for it in functions})
    return "\n".join([*parts, "define i32 @main() {", *calls, "  ret i32 0", "}\n"])
