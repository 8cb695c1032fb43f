"""What the command line asks of every suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    runs: int
    only: Sequence[str]
    baseline: Path | None = None
    quick: bool = False
    explain: bool = False

    def wants(self, label: str) -> bool:
        return not self.only or any(text in label for text in self.only)
