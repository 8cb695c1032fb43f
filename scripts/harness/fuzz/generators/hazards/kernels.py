"""One function for each kind of hazard, in the words of runtime.h and library.h."""

from dataclasses import dataclass
from random import Random

PARAMETERS = "State {}, u8 *out, const u8 *marks, const double *in, double *results, long n"

ACQUIRES = (
    "acquire(GATE(2 * i));",
    "acquire(GATE(2 * i));",
    "acquire_by_exchange(GATE(2 * i));",
    "ACQUIRE(GATE(2 * i));",
    "ACQUIRE_BY_FENCE(GATE(2 * i));",
    "ACQUIRE_BY_EXCHANGE(GATE(2 * i));",
)
RELEASES = (
    "release(GATE(2 * i + 1));",
    "release(GATE(2 * i + 1));",
    "RELEASE(GATE(2 * i + 1));",
    "RELEASE_BY_FENCE(GATE(2 * i + 1));",
)
# With {} for the state. They give ssa-guard, ssa-reuse and ssa-range-fold work.
READS = (
    "out[i] = {0}.gain * i + {0}.bias;",
    "out[i] = ({0}.gain ^ {0}.mask) + ({0}.bias >> 3) * {0}.count;",
    "out[i] = {0}.window[i + 1] / ({0}.window[i + 1] % 7 + 2)"
    " - {0}.window[i] / ({0}.window[i] % 7 + 2);",
    "if ((u64)i >= {0}.limit) abort(); out[i] += {0}.gain;",
    "if ((u64)i >= (u64)n) abort(); out[i] ^= {0}.mask;",
)
WRITES = (
    "{0}.count++, {0}.sum += i, {0}.mask ^= i;",
    "{0}.sum = {0}.sum * 3 + marks[i];",
    "out[{0}.length++] = marks[i] + i;",
    "{0}.window[i + 2] = {0}.window[i] * 5 + 1;",
    "if (marks[i]) {0}.bias = i;",
)
# Each test shows that the call cannot fail.
GUARDED_CALLS = (
    "({0} > 0 ? log({0}) : 0)",
    "({0} > 0 ? log2({0}) : -1)",
    "({0} > 0 ? -{0} * log({0}) : 0)",
    "({0} > 0.25 ? log10({0}) / {0} + 1 : {0})",
    "({0} > 0 ? logf({0}) : 0)",
    "({0} > 0.1 && {0} < 9 ? fmod(3, {0}) : 2)",
)
PRAGMAS = (
    "unroll",
    "unroll 4",
    "nounroll",
    "omp simd",
    "clang loop vectorize(enable)",
    "clang loop vectorize(disable)",
    "clang loop vectorize(disable) unroll(disable)",
    "clang loop vectorize_width(4)",
    "clang loop interleave_count(2)",
    "clang loop distribute(enable)",
)
# No trip depends on another, as `omp simd` promises.
PARALLEL_WORK = (
    "results[i] = sqrt(in[i + 1] + 2) - sqrt(in[i] + 2);",
    "results[i] = in[i + 2] / (in[i + 2] + 5) - in[i] / (in[i] + 5);",
    "out[i] = (marks[i + 1] ? 200 / marks[i + 1] : 0) + (marks[i] ? 200 / marks[i] : 0);",
    *(it.format("(*s)") for it in READS),
)


@dataclass(frozen=True)
class Kernel:
    name: str
    # What driver.h is to set up for its calls.
    setting: str
    library: str
    declarations: str
    driver: str = ""


def kernel(name: str, setting: str, *lines: str, state: str = "*s") -> Kernel:
    signature = f"void {name}({PARAMETERS.format(state)})"
    body = "".join(f"  {line}\n" for line in lines)
    return Kernel(name, setting, f"OUTLINED {signature} {{\n{body}}}\n", f"{signature};")


def loop(*statements: str) -> str:
    return f"for (long i = 0; i < n; i++) {{ {' '.join(statements)} }}"


def locks(random: Random, name: str) -> Kernel:
    """Each trip is a critical section. One that only reads may do without a release."""
    state, writes = random.choice(("shared", "shared", "(*s)")), random.random() < 0.6
    work = random.sample(READS, random.randint(1, 2)) + random.sample(WRITES, 2 * writes)
    release = random.choice(RELEASES) if writes or random.random() < 0.3 else ""
    statements = [random.choice(ACQUIRES), *(it.format(state) for it in work), release]
    return kernel(name, "SHARED", "const ptr gates = first_gate;", loop(*statements))


def frees(random: Random, name: str) -> Kernel:
    """The object goes before the loop, by a call or by another thread, if no trip is marked."""
    free = random.choice(("dispose(s);", "dispose(s);", "release(first_gate);"))
    before = random.choice(("", "out[n] = s->sum;", "out[n] = s->gain + s->limit;"))
    use = random.choice(
        (
            "out[written++] = (s->gain * i + s->bias) >> (s->count & 7) & s->mask;",
            "out[i] = s->gain * i + s->bias + s->mask;",
            "for (long k = 0; k < n; k++) out[k] += s->gain * k + s->bias;",
            "shared.sum += s->gain, shared.count += s->mask, out[i] = 1;",
        )
    )
    body = random.choice((f"if (marks[i]) {{ {use} }}", f"if (!marks[i]) break; {use}"))
    lines = "long written = 0;", before, f"if (!marks[n]) {free}", loop(body)
    return kernel(name, "FREED", *lines, state="s[static 1]")


def rounds(random: Random, name: str) -> Kernel:
    """One call under two rounding modes."""
    call = random.choice(("cbrt", "third"))
    new, old = random.choice(
        (("in[i + 1]", "in[i]"), ("in[i + 2]", "in[i]"), ("s->scale", "in[i]"))
    )
    switch = random.choice(("fesetround(FE_{});", "SET_ROUNDING({});"))
    up, down = switch.format("UPWARD"), switch.format("DOWNWARD")
    high, low = f"double high = {call}({new});", f"double low = {call}({old});"
    return kernel(
        name,
        "PLAIN",
        "#pragma STDC FENV_ACCESS ON",
        loop(up, high, down, low, "results[i] = high - low, out[i] = s->gain + s->bias;"),
        "fesetround(FE_TONEAREST);",
    )


def guards_maths(random: Random, name: str) -> Kernel:
    """No call fails, so `errno` stays 0."""
    call, stride = random.choice(GUARDED_CALLS), random.choice(("1", "s->stride"))
    new, old = (call.format(f"in[(i + {it}) * stride]") for it in (random.randint(1, 3), 0))
    work = random.choice(
        (
            f"results[i * stride] = {new} - {old};",
            f"results[i * stride] = {new} - {old};",
            f"results[i] = {call.format('s->scale')} + in[i], out[i] = s->gain + s->bias;",
            "out[s->length++] = x_log_x(marks[i]);",
            f"if ((u64)i >= s->limit) abort(); results[i] = {old};",
        )
    )
    return kernel(name, "PLAIN", f"const long stride = {stride};", loop(work))


def has_pragma(random: Random, name: str) -> Kernel:
    """The pragma is on the line of its loop, or on that of a loop around it."""
    pragma = random.choice(PRAGMAS)
    is_parallel = pragma == "omp simd"
    choices = PARALLEL_WORK + (() if is_parallel else tuple(it.format("(*s)") for it in WRITES))
    inner = loop(random.choice(choices))
    if not is_parallel and random.random() < 0.2:
        outer = f'_Pragma("{pragma}") for (long r = 0; r < marks[0] + 1; r++)'
        return kernel(name, "PLAIN", outer, inner)
    return kernel(name, "PLAIN", f'_Pragma("{pragma}") {inner}')


def has_late_width(random: Random, name: str) -> Kernel:
    """What one row writes is apart from what it reads, and is read by the next.

    The width is a constant of the driver. The loop over the rows is in either part.
    """
    width, pitch = f"{name}_width", random.choice((4, 5, 8))
    target = random.choice((f"patch[{width} - 1 - i]", "patch[2 * i]"))
    inner = (
        f"for (long i = 0; i < {width}; i++)"
        f" {target} = sum = (sum * s->gain + s->bias + row[i]) & s->mask;"
    )
    helper = f"u64 {name}_row(State *s, u64 *row, u64 *patch, u64 sum)"
    step = f"row += {pitch}, patch += {pitch}"
    is_split, is_local = random.random() < 0.5, random.random() < 0.3
    lines = [
        "u64 own[ROW_WORDS] = {1, 2, 3, 4};" * is_local,
        f"u64 sum = 0, *row = {'own' if is_local else 'launder(rows)'};",
        f"u64 *patch = {'row' if is_local else 'launder(row)'} + {pitch};",
        f"for (long r = 0; r < n; r++, {step}) {{ row[{pitch}] = r;",
        f"sum = {name}_row(s, row, patch, sum);" if is_split else inner,
        "} s->sum = sum;",
    ]
    whole = kernel(name, "PLAIN", *lines)
    constant = f"LATE_CONSTANT long {width} = {random.choice((1, 2, 2))};\n"
    declarations = f"{whole.declarations}\nextern LATE_CONSTANT long {width};\n{helper};"
    if is_split:
        row = f"{helper} {{\n  {inner}\n  return sum;\n}}\n"
        return Kernel(name, "PLAIN", row, declarations, constant + whole.library)
    return Kernel(name, "PLAIN", whole.library, declarations, constant)


KINDS = (locks, frees, rounds, guards_maths, has_pragma, has_late_width)
