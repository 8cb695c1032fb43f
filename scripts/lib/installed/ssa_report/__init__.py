"""Reads optimization records and counts, and reports on each loop.

`files` finds the input, and `records` and `counts` read it. `loops` merges it by the place in the
source. `table` and `page` print the result.
"""


class BadInput(Exception):
    """Its text names the cause, and what to do."""
