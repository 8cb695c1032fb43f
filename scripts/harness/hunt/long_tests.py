"""The tests that `scripts/test` leaves out, since they take long."""

from collections.abc import Iterator
from functools import partial

from ..build import AMPLE_SECONDS
from ..outcome import attempt
from ..toolchain import ROOT
from .trial import PASSED, Result, Settings, Trial, Verdict


def trials(settings: Settings) -> Iterator[Trial]:
    tests = ROOT / "tests"
    files = (file for file in tests.rglob("*.rs") if "#[ignore" in file.read_text())
    names = {file.relative_to(tests).parts[0].removesuffix(".rs") for file in files}
    for name in sorted(names)[: settings.count]:
        yield Trial(f"long-tests {name}", partial(run_ignored, name))


def run_ignored(name: str) -> Result:
    cargo = "env", f"--chdir={ROOT}", "cargo", "test", "--quiet", "--profile=checked"
    outcome = attempt([*cargo, "--test", name, "--", "--ignored"], "", AMPLE_SECONDS)
    return PASSED if outcome.succeeded else Result(Verdict.FAILED, outcome.text + outcome.log)
