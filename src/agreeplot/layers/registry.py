"""Keep a plugin's classes from displacing ours, or plotnine's, where plotnine looks names up.

plotnine files every stat and geom under its class name, and the last one defined wins.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agreeplot.host.discovery import built_in_packages
from agreeplot.layers.internals import Register, Registry


@contextmanager
def keeping_names() -> Iterator[None]:
    """Give back each built-in name that a class defined in this context takes."""
    before = dict(Registry.items())  # Its keys alone could outlive their weakly held classes.
    try:
        yield
    finally:
        for name, holder in before.items():
            taker = Registry.get(name)
            if taker is not holder and _is_built_in(holder) and not _is_built_in(taker):
                Registry[name] = holder


class Courteous(Register):
    """The metaclass of our bases, so that the same holds however a subclass is imported."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        with keeping_names():
            return super().__new__(cls, name, bases, namespace)  # type: ignore[no-untyped-call]


def _is_built_in(cls: object) -> bool:
    return getattr(cls, "__module__", "").partition(".")[0] in {"plotnine", *built_in_packages()}
