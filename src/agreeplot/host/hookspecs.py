"""The two hooks that a plugin may implement."""

from collections.abc import Iterable

import pluggy

from agreeplot.plugin import Display, Measure

hookspec = pluggy.HookspecMarker("agreeplot")


@hookspec
def measure() -> Iterable[Measure]:
    """Yield the plugin's measures."""
    return ()


@hookspec
def display() -> Iterable[Display]:
    """Yield the plugin's displays."""
    return ()
