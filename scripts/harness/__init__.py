"""Real programs, generated shapes and benchmarks, for the tests and scripts/bench."""
