"""The benchmarks behind scripts/bench: one module a suite, listed in `__main__.SUITES`."""
