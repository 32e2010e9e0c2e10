"""What is shown on a terminal: progress, and text that cannot act as its commands."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import click
from rich import progress
from rich.console import Console

# Control characters, and those that reverse the text after them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""The text on one line, with control characters spelt out.

    >>> print(printable("\x1b[31mlow\n"))
    \x1b[31mlow\n
    """
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_result(text: str) -> None:
    """Write to standard output: in UTF-8 for a file or a pipe, whatever the locale."""
    if sys.stdout.isatty():
        safe = "\n".join(map(printable, text.split("\n")))
        encoding = sys.stdout.encoding
        click.echo(safe.encode(encoding, "backslashreplace").decode(encoding), nl=False)
    else:
        click.echo(text.encode(), nl=False)


class Progress:
    """The stage of the work and its time so far, on standard error if that is a terminal."""

    def __init__(self) -> None:
        self._display = progress.Progress(
            progress.SpinnerColumn("line"),
            progress.TextColumn("{task.description}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=5,
        )
        self._task = self._display.add_task("Computing", total=None)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._display.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._display.live.is_started:
            self._display.stop()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._display.update(self._task, description=name)
        yield
        self._display.update(self._task, description="Computing")
