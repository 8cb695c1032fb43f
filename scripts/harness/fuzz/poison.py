"""Gives undefined values junk bits, so that a program which depends on one shows it.

Unoptimized code ignores `nsw` and `nuw`, and often finds zero in fresh memory. Each rewrite here
picks one of the behaviours that the IR allows, so a sound program prints what it did before.
"""

import re

OPERAND = r"%[-\w.]+|-?\d+"
FLAGGED = re.compile(rf"= (add|sub|mul|shl) ((?:n[su]w )+)i(8|16|32|64) ({OPERAND}), ({OPERAND})")
ALLOCA = re.compile(r"^ +(%[-\w.]+) = alloca ([^,\n]+), align \d+.*", re.MULTILINE)
PHI = re.compile(r"= phi (?:i\d+|<\d+ x (i\d+)>) .*")
UNDEFINED = re.compile(r"(?<=[ (])(?:undef|poison)\b")
PROMISE = re.compile(
    r" (?:n[su]w|nusw|exact|disjoint|nneg|samesign|inbounds|nnan|ninf|noundef|nonnull)\b(?![.:])"
    r"| (?:range|dereferenceable|nofpclass)\([^)]*\)|, !(?!dbg)[\w.]+ !\d+"
)


def without_undefined(module: str) -> str:
    """The module with zero in place of each `undef` and `poison`, but for those of debug info."""
    return "".join(
        line if line.lstrip().startswith(("#dbg_", "!")) else UNDEFINED.sub("zeroinitializer", line)
        for line in module.splitlines(keepends=True)
    )


def without_records(module: str) -> str:
    """The module without its debug records, which mean nothing but can mislead LLVM's back end."""
    return re.sub(r"^ +#dbg_.*\n", "", module, flags=re.MULTILINE)


def without_promises(module: str) -> str:
    """The module without the flags, attributes and metadata that may make a value poison."""
    return PROMISE.sub("", module)


def expose(module: str) -> str:
    """The module with junk for wrapped arithmetic, fresh slots and undefined inputs of phis."""
    helpers: dict[str, str] = {}

    def call_helper(match: re.Match[str]) -> str:
        opcode, flags, bits, left, right = match.groups()
        name = ".".join(["@exposed", opcode, *flags.split(), bits])
        helpers[name] = wrapping_helper(name, opcode, flags.split(), int(bits))
        return f"= call i{bits} {name}(i{bits} {left}, i{bits} {right})"

    # llvm-reduce writes these, and they no longer parse once there is another call of memset.
    module = re.sub(r"^ *uselistorder.*\n", "", module, flags=re.MULTILINE)
    module = FLAGGED.sub(call_helper, module)
    module = ALLOCA.sub(fill_slot, module)
    module = PHI.sub(fill_inputs, module)
    return module + "".join(helpers.values())


def wrapping_helper(name: str, opcode: str, flags: list[str], bits: int) -> str:
    """A function that does the operation, and spoils the result where a flag does not hold."""
    narrow, wide = f"i{bits}", f"i{2 * bits}"
    lines = [f"%result = {opcode} {narrow} %a, %b"]
    result = "%result"
    for flag in flags:
        extend = "sext" if flag == "nsw" else "zext"
        lines += [
            *(f"%{x}.{flag} = {extend} {narrow} %{x} to {wide}" for x in ("a", "b", "result")),
            f"%exact.{flag} = {opcode} {wide} %a.{flag}, %b.{flag}",
            f"%holds.{flag} = icmp eq {wide} %exact.{flag}, %result.{flag}",
            f"%{flag} = select i1 %holds.{flag}, {narrow} {result}, {narrow} -91",
        ]
        result = f"%{flag}"
    body = "\n  ".join([*lines, f"ret {narrow} {result}"])
    return f"\ndefine internal {narrow} {name}({narrow} %a, {narrow} %b) {{\n  {body}\n}}\n"


def fill_slot(alloca: re.Match[str]) -> str:
    size = f"ptrtoint (ptr getelementptr ({alloca[2]}, ptr null, i32 1) to i64)"
    fill = f"call void @llvm.memset.p0.i64(ptr {alloca[1]}, i8 -91, i64 {size}, i1 false)"
    return f"{alloca[0]}\n  {fill}"


def fill_inputs(phi: re.Match[str]) -> str:
    junk = f"splat ({phi[1]} -1)" if phi[1] else "-1"
    return re.sub(r"\[ (undef|poison),", f"[ {junk},", phi[0])
