"""Each pass on very large input, under a cap on time, memory and stack."""

import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .. import shapes
from ..cache import cached
from ..catalog import Steps, is_refusal, pipeline_of, printers, transforms
from ..inputs import bitcode, copies, pointer_chain, prepared
from ..measure import pass_seconds, run_opt
from ..outcome import limited
from ..programs import SQLITE
from ..toolchain import llvm_tool, opt
from .passes import GRAPH, PROMOTE
from .trial import Result, Settings, Trial, Verdict

# Asks about each access and the writes before it, up to a limit of its own.
QUERIES = "early-cse<memssa>"
STACK_BYTES = 1 << 20


def trials(settings: Settings) -> Iterator[Trial]:
    size = settings.shape_size
    # LLVM takes quadratic time to free a table of block addresses, with or without a pass.
    sizes = dict.fromkeys(shapes.FAMILIES, size) | {"goto-interpreter": max(size // 4, 2)}
    inputs: dict[str, Callable[[], Path]] = {
        f"{name}-{size}": partial(shape, name, size) for name, size in sizes.items()
    }
    # LLVM's ScalarEvolution keeps some 80 kB for each function.
    functions = max(size // 4, 2)
    inputs[f"unnamed-functions-{functions}"] = partial(unnamed_functions, functions)
    inputs[f"pointer-chain-{size}"] = partial(pointer_chain, size)
    inputs["sqlite-10-times"] = lambda: copies(bitcode(SQLITE, "O0"), 10)
    for name, module in list(inputs.items())[: settings.count]:
        for steps in all_steps():
            yield Trial(f"{name} {steps[-1]}", partial(try_steps, module, steps, settings))


def all_steps() -> Iterator[Steps]:
    """The first mode of each pass, and a transform's last unless it has a quadratic `check`."""
    for it in transforms():
        last = [mode for mode in it.modes[1:][-1:] if not re.search(r"\bcheck\b", mode)]
        yield from it.variants([it.modes[0], *last])
    for it in printers():
        yield from it.variants(it.modes[:1])
    yield from ([GRAPH], [GRAPH, QUERIES])


def unnamed_functions(count: int) -> Path:
    """Each has a loop and an unnamed global, and calls the next. The guard calls the first half."""

    def function(index: int) -> str:
        call = f"call void @{count + index + 1}(i32 %n)" * (index + 1 not in (count // 2, count))
        return f"""define internal void @{count + index}(i32 %n) {{
            entry: br label %loop
            loop: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
              store i32 %i, ptr @{index}
              %next = add i32 %i, 1
              %more = icmp ult i32 %next, %n
              br i1 %more, label %loop, label %exit
            exit: {call} ret void }}\n"""

    def make(output: Path) -> None:
        with output.open("w") as text:
            text.writelines(f"@{index} = internal global i32 0\n" for index in range(count))
            text.writelines(map(function, range(count)))
            text.write(f"define i1 @ssa_guard(i32 %n) {{ call void @{count}(i32 %n) ret i1 true }}")

    return cached(f"unnamed-functions-{count}.ll", [Path(__file__).read_text()], make)


def shape(name: str, size: int) -> Path:
    """It is made in another process, as no child's peak memory is reported below our own."""

    def make(output: Path) -> None:
        with subprocess.Popen([shapes.__file__, name, str(size)], stdout=subprocess.PIPE) as text:
            command = [str(llvm_tool("llvm-as")), "-disable-verify", f"-o={output}"]
            subprocess.run(command, stdin=text.stdout, check=True)
        # llvm-as takes no text at all for an empty module, on which every pass succeeds.
        if text.returncode:
            raise subprocess.CalledProcessError(text.returncode, text.args)

    return cached(f"{name}-{size}.bc", [Path(shapes.__file__).read_text()], make)


def try_steps(module: Callable[[], Path], steps: Steps, settings: Settings) -> Result:
    # LLVM's own mem2reg takes quadratic time on some of the shapes.
    source = module() if steps[0].startswith(PROMOTE) else prepared(module(), PROMOTE)
    caps = f"--data={settings.cap_megabytes * 10**6}", f"--stack={STACK_BYTES}"
    aliases = ["-aa-pipeline=ssa-aa"] * (GRAPH in steps)
    command = limited([*opt(pipeline_of(steps), source), *aliases], settings.cap_seconds, *caps)
    try:
        report, peak_bytes = run_opt([*command, "-disable-verify", "-time-passes"])
    except subprocess.CalledProcessError as error:
        verdict = Verdict.SKIPPED if is_refusal(error.stderr) else Verdict.FAILED
        return Result(verdict, f"status {error.returncode}\n{error.stderr}")
    return Result(Verdict.PASSED, f"{pass_seconds(report):.1f} s, {peak_bytes / 1e6:,.0f} MB")
