"""C programs whose local aggregates grow with N. None of them needs to stay in memory."""

from collections.abc import Callable

from .build import Program, Text


def wide_array(n: int) -> str:
    """An unrolled tile: N elements, each touched three times at a constant index."""
    steps = [f"t[{i}] = seed + {i};" for i in range(n)]
    steps += [f"t[{i}] += t[{(i * 7 + 1) % n}];" for i in range(n)]
    steps += [f"seed = seed * 3 + t[{i}];" for i in range(n)]
    body = "\n".join(steps)
    return f"unsigned work(unsigned seed) {{\nunsigned t[{n}];\n{body}\nreturn seed;\n}}"


def record_updates(n: int) -> str:
    """N loops. Each rebuilds a record in every arm of a switch, as inlined functional code does."""
    arms = "".join(
        f"case {arm}: {{ Record next = now; next.part[{arm}].length += seed; "
        f"next.part[{(arm + 1) % 4}].sum ^= now.part[{arm}].length; now = next; break; }}\n"
        for arm in range(4)
    )
    loop = f"for (unsigned i = 0; i < 3; i++) switch ((seed += i) & 3) {{\n{arms}}}\n"
    total = " + ".join(f"now.part[{k}].length + now.part[{k}].sum" for k in range(4))
    return (
        "typedef struct { struct { unsigned length, sum; } part[4]; } Record;\n"
        f"unsigned work(unsigned seed) {{\nRecord now = {{0}};\n{loop * n}return {total};\n}}"
    )


def copy_chain(n: int) -> str:
    """N copies of a struct, each of the one before. Only the last is read by field."""
    copies = "".join(f"Triple v{i + 1} = v{i};\n" for i in range(n))
    return (
        "typedef struct { unsigned a; double b; char c; } Triple;\n"
        "unsigned work(unsigned seed) {\nTriple v0 = {seed, seed, 1};\n"
        f"{copies}return v{n}.a + (unsigned)v{n}.b + v{n}.c;\n}}"
    )


SHAPES: dict[str, Callable[[int], str]] = {
    "wide-array": wide_array,
    "record-updates": record_updates,
    "copy-chain": copy_chain,
}


def program(name: str, size: int) -> Program:
    main = 'int main(int count, char **words) { printf("%u\\n", work(count)); }'
    text = f"int printf(const char *, ...);\n{SHAPES[name](size)}\n{main}\n"
    return Program(f"{name}-{size}", Text(".c", text))
