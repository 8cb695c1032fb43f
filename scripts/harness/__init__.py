"""Real programs, generated shapes and benchmarks, for the tests and scripts/bench.

The fuzzer, the hunt and the benchmarks share these modules:

- `build`: a `Program` is a source, a library and a workload. A `Build` is a compiler and its flags.
- `outcome`: runs a command under limits. An `Outcome` is equal for runs that print the same.
- `catalog`: the declared passes, and pipelines of them.
- `corpus`: the programs that others wrote.
- `inputs`, `measure`: cached modules, and what a pipeline costs on one.
"""
