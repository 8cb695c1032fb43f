"""Reads the remarks of the loop passes from LLVM's optimization records, a piece at a time."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from os.path import normpath
from pathlib import Path

import yaml
from tqdm import tqdm

from . import BadInput

PIECE_BYTES = 1 << 22
START = b"\n--- !"
# Only these records go through the YAML parser, which takes a hundred times as long as this test.
IS_OURS = re.compile(rb"\w+\s+Pass:\s+['\"]?ssa-(guard|reuse|range-fold|skip)\b")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Remark:
    is_done: bool
    pass_name: str
    name: str
    function: str
    message: str
    help: str | None
    # Where the cause is.
    file: str | None
    line: int | None
    loop: Place | None
    is_in_library: bool
    counts: str | None
    hotness: int


def read_all(files: list[Path]) -> Iterator[Remark]:
    total = sum(file.stat().st_size for file in files)
    with tqdm(total=total, unit="B", unit_scale=True, disable=None, leave=False) as bar:
        for file in files:
            for number, text in enumerate(split(file, bar.update), 1):
                if not text.rstrip().endswith(b"\n..."):
                    raise BadInput(
                        f"{file} is truncated in record {number}; "
                        "let the build end, or build that file again"
                    )
                try:
                    if IS_OURS.match(text):
                        yield parse(text)
                except (
                    yaml.YAMLError,
                    LookupError,
                    TypeError,
                    ValueError,
                    AttributeError,
                ) as error:
                    raise BadInput(f"record {number} of {file} is malformed: {error}") from error


def split(file: Path, report_progress: Callable[[int], object]) -> Iterator[bytes]:
    """Each record, from its kind on."""
    with file.open("rb") as stream:
        rest = stream.read(PIECE_BYTES)
        report_progress(len(rest))
        rest = b"\n" + rest.removeprefix(BOM_UTF8).lstrip()
        if rest == b"\n":
            return
        if not START.startswith(rest[: len(START)]):
            raise BadInput(f"{file} does not hold optimization records in YAML and UTF-8")
        rest = rest[len(START) :]
        while True:
            *whole, rest = rest.split(START)
            yield from whole
            # A record that has no end within some pieces has none.
            piece = stream.read(PIECE_BYTES) if len(rest) < 4 * PIECE_BYTES else b""
            if not piece:
                break
            report_progress(len(piece))
            rest += piece
        yield rest


# A header's loop has the same records in many files.
@lru_cache(maxsize=4096)
def parse(text: bytes) -> Remark:
    kind, _, body = text.decode(errors="replace").partition("\n")
    record = yaml.load(body, yaml.CBaseLoader)
    named = {key: value for argument in record["Args"] for key, value in argument.items()}
    location, loop = record.get("DebugLoc", {}), None
    if "Loop" in named:
        file, line, column = named["Loop"].rsplit(":", 2)
        loop = Place(normpath(file), int(line), int(column))
    return Remark(
        is_done=kind.strip() == "Passed",
        pass_name=record["Pass"],
        name=record["Name"],
        function=named.get("SourceFunction", record["Function"]),
        message=record["Args"][0]["String"],
        help=named.get("Help"),
        file=location.get("File"),
        line=int(location["Line"]) if location else None,
        loop=loop,
        is_in_library=named.get("LoopKind", "loop") != "loop",
        counts=named.get("Counts"),
        hotness=int(record.get("Hotness", 0)),
    )
