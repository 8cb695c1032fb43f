"""The tests that `scripts/test` leaves out, since they take long."""

from collections.abc import Iterator
from functools import partial

from ..build import AMPLE_SECONDS
from ..outcome import attempt
from ..toolchain import ROOT
from .trial import PASSED, Result, Settings, Trial, Verdict


def trials(settings: Settings) -> Iterator[Trial]:
    files = [it for it in sorted(ROOT.glob("tests/*.rs")) if "#[ignore" in it.read_text()]
    for file in files[: settings.count]:
        yield Trial(f"long-tests {file.stem}", partial(run_ignored, file.stem))


def run_ignored(name: str) -> Result:
    cargo = "env", f"--chdir={ROOT}", "cargo", "test", "--quiet", "--profile=checked"
    outcome = attempt([*cargo, "--test", name, "--", "--ignored"], "", AMPLE_SECONDS)
    return PASSED if outcome.succeeded else Result(Verdict.FAILED, outcome.text + outcome.log)
