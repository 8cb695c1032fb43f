#!/usr/bin/python3 -B
"""ssa-report: says what libssa did to each loop of a build, and what was in its way."""

import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "lib/libssa"))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
try:
    from ssa_report.command import main
except ModuleNotFoundError as error:
    sys.exit(
        f"ssa-report: error: {sys.executable} lacks {error.name}; install python3-{error.name}"
    )
main()
