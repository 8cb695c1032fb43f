"""The memory outside a function, and what it calls."""

from random import Random

from ...model.types import Layout
from .contents import Object
from .shapes import LARGEST

PARAMETERS = "i64 %x, i64 %calls, ptr %argument"
FURTHER_ARGUMENTS = ", ptr @passed"


def outsiders(layout: Layout) -> list[Object]:
    type = layout.array(LARGEST, layout.integer(8))
    return [
        Object(name, type, 16, is_local=False, is_constant=name == "@pattern")
        for name in ("@pattern", "@shared", "%argument")
    ]


def support(random: Random) -> str:
    pattern = "".join(f"\\{byte:02X}" for byte in random.randbytes(LARGEST))
    return f"""\
@pattern = constant [{LARGEST} x i8] c"{pattern}", align 16
@shared = global [{LARGEST} x i8] zeroinitializer, align 16
@passed = global [{LARGEST} x i8] zeroinitializer, align 16

define i8 @peek(ptr readonly captures(none) %address) noinline {{
  %byte = load i8, ptr %address
  ret i8 %byte
}}

define void @poke(ptr %address, i8 %byte) noinline {{
  store i8 %byte, ptr %address
  ret void
}}

define ptr @launder(ptr %address) noinline {{
  ret ptr %address
}}

; Each call starts with defined bytes everywhere. It gets null or its own argument, in turn.
define ptr @prepare(i64 %calls) noinline {{
  call void @llvm.memcpy.p0.p0.i64(ptr @shared, ptr @pattern, i64 {LARGEST}, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @passed, ptr @pattern, i64 {LARGEST}, i1 false)
  %odd = trunc i64 %calls to i1
  %maybe = select i1 %odd, ptr @passed, ptr null
  ret ptr %maybe
}}
"""
