"""The hunt behind scripts/hunt: every pass, on every kind of input that we can make."""
