"""Each pass on very large input, under a cap on time, memory and stack."""

import hashlib
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .. import shapes
from ..bench.inputs import copies
from ..bench.measure import pass_seconds, run_opt
from ..cache import cached
from ..programs import SQLITE
from ..toolchain import PLUGIN, llvm_tool, opt, run
from .passes import GRAPH, is_refusal, pipeline_of, transforms, variants
from .trial import Result, Settings, Trial, Verdict

PROMOTE = "ssa-mem2reg"
COSTLY = (["ssa-structurize<while;peel>"], ["ssa-version-regions<guard=ssa_guard;via-slots>"])
STACK_BYTES = 1 << 20


def trials(settings: Settings) -> Iterator[Trial]:
    size = settings.shape_size
    inputs: dict[str, Callable[[], Path]] = {
        f"{name}-{size}": partial(shape, name, size) for name in shapes.FAMILIES
    }
    inputs["sqlite-10-times"] = tenfold_sqlite
    pipelines = [*(variants(name)[0] for name in transforms()), *COSTLY, [GRAPH]]
    for name, module in list(inputs.items())[: settings.count]:
        for steps in pipelines:
            yield Trial(f"{name} {steps[-1]}", partial(try_steps, module, steps, settings))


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


def tenfold_sqlite() -> Path:
    return copies(SQLITE.module("O0"), 10)


def promoted(module: Path) -> Path:
    """LLVM's own mem2reg and verifier take quadratic time on some of the shapes."""
    command = [*opt(PROMOTE, module), "-disable-verify", "-o"]
    inputs = [str(module), hashlib.sha256(PLUGIN.read_bytes()).hexdigest()]
    return cached(f"{module.stem}-promoted.bc", inputs, lambda output: run(*command, output))


def try_steps(module: Callable[[], Path], steps: list[str], settings: Settings) -> Result:
    source = module() if steps == [PROMOTE] else promoted(module())
    caps = f"--cpu={settings.cap_seconds}", f"--data={settings.cap_megabytes * 10**6}"
    command = [
        "prlimit",
        *caps,
        f"--stack={STACK_BYTES}",
        "--core=0",
        *opt(pipeline_of(steps), source),
    ]
    try:
        report, peak_bytes = run_opt([*command, "-disable-verify", "-time-passes"])
    except subprocess.CalledProcessError as error:
        verdict = Verdict.SKIPPED if is_refusal(error.stderr) else Verdict.FAILED
        return Result(verdict, f"status {error.returncode}\n{error.stderr}")
    return Result(Verdict.PASSED, f"{pass_seconds(report):.1f} s, {peak_bytes / 1e6:,.0f} MB")
