"""Tests the answers of `ssa-aa` against runs of programs."""
