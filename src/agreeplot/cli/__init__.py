"""The ``agreeplot`` command: options to calls of the public functions, with no statistics.

Only what describes the commands loads at first, so that ``--help`` never waits for pandas.
"""

from agreeplot.cli.commands import main

__all__ = ["main"]
