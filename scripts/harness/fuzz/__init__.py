"""The fuzzer behind scripts/fuzz: one module a generator, listed in `generators.GENERATORS`."""
