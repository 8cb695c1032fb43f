"""Configures lit. `cargo test --test lit` passes the parameters."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
root = Path(__file__).resolve().parent

config.name = "libssa"
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(root)
config.test_exec_root = parameters["output"]
config.environment["PATH"] = parameters["tools"] + os.pathsep + os.environ["PATH"]

version = subprocess.check_output([f"{parameters['tools']}/llvm-config", "--version"], text=True)
major = version.split(".")[0]
config.available_features.add(f"llvm-{major}")
config.available_features.add(platform.machine().replace("_", "-"))

plugin = parameters["plugin"]
# A command such as valgrind, for each host that loads the plugin.
wrapper = parameters.get("wrapper", "")
# With the second, opt aborts if a pass changes more than it reports.
checks = "-verify-each -verify-analysis-invalidation"
config.substitutions += [
    ("%opt", f"{wrapper} opt '-load-pass-plugin={plugin}' {checks}"),
    ("%clang", f"{wrapper} clang '-fpass-plugin={plugin}'"),
    ("%load_in_lld", f"'-Wl,--load-pass-plugin={plugin}'"),
    ("%shapes", f"'{sys.executable}' '{root.parent}/scripts/harness/shapes.py'"),
    ("%python", f"'{sys.executable}'"),
]
