"""The unit of work of the hunt, and how it can end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ..fuzz.oracle import Subject


class Verdict(Enum):
    """From best to worst."""

    PASSED = "passed"
    # The input is of no use, or a pass refuses it as documented.
    SKIPPED = "skipped"
    NOT_OURS = "LLVM's own fault"
    FAILED = "failed"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    detail: str = ""


PASSED = Result(Verdict.PASSED)


@dataclass(frozen=True)
class Trial:
    label: str
    run: Callable[[], Result]


@dataclass(frozen=True)
class Settings:
    """What the command line asks of every part."""

    seed: int
    count: int | None
    opt_command: Sequence[str]
    out: Path
    reduce_seconds: int
    shape_size: int
    cap_seconds: int
    cap_megabytes: int

    def seeds(self, full_count: int) -> range:
        return range(self.seed, self.seed + (self.count or full_count))

    def subject(self, pipeline: str) -> Subject:
        has_graph = "require<ssa-dsg>" in pipeline
        aliases = ["-aa-pipeline=basic-aa,scoped-noalias-aa,tbaa,ssa-aa"] * has_graph
        command = [*self.opt_command, *aliases]
        return Subject(pipeline, command, idempotent=False, no_new_undef=False)
