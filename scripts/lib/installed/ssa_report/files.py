"""Finds the records and the counts of a build."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import BadInput

# clang's, and those of a link: a.out-opt.ld.yaml, and with ThinLTO a.out-opt.ld.yaml.thin.1.yaml.
RECORDS = "*.opt.yaml", "*opt.ld.yaml*"
COUNTS = "*.ssa-counts"
# The folder that rustc-wrapper makes beside each crate's output.
CRATE_SUFFIX = ".ssa-records"


@dataclass(frozen=True)
class Found:
    records: list[Path]
    counts: list[Path]


def find(paths: list[Path]) -> Found:
    """A file that is named is read whatever its name. None is read twice."""
    records: set[Path] = set()
    counts: set[Path] = set()
    for path in (path.resolve() for path in paths):
        if path.is_dir():
            records.update(*(files_in(path, pattern) for pattern in RECORDS))
            counts.update(files_in(path, COUNTS))
        elif path.exists():
            (counts if path.match(COUNTS) else records).add(path)
        else:
            raise BadInput(f"{path} does not exist")
    if not records and not all(path.name.endswith(CRATE_SUFFIX) for path in paths):
        raise BadInput(
            f"there are no optimization records (*.opt.yaml) in {', '.join(map(str, paths))}; "
            "build with ssa-clang -O2 -fsave-optimization-record, or use `cargo ssa report`"
        )
    return Found(sorted(records), sorted(counts))


def files_in(folder: Path, pattern: str) -> list[Path]:
    return [file.resolve() for file in folder.rglob(pattern) if file.is_file()]


def built_by_cargo(messages: Path) -> list[Path]:
    """The folders of the crates in one build. Those of earlier builds lie beside them."""
    lines = [line for line in messages.read_text().splitlines() if line.startswith("{")]
    outputs = [Path(name) for line in lines for name in json.loads(line).get("filenames", ())]
    folders = {
        folder
        for output in outputs
        for parent in (output.parent, output.parent / "deps")
        if (folder := folders_by_output(parent).get(output.stat().st_ino))
    }
    if not folders:
        raise BadInput("no crate of this build is optimised, so the plugin did nothing")
    return sorted(folders)


@cache
def folders_by_output(parent: Path) -> dict[int, Path]:
    """cargo names a program by a hard link, so the key is the inode."""
    folders = {folder.stem: folder for folder in parent.glob(f"*{CRATE_SUFFIX}")}
    return {
        output.stat().st_ino: folders[stem]
        for output in parent.glob("*")
        for stem in (output.stem, output.stem.removeprefix("lib"))
        if stem in folders
    }
