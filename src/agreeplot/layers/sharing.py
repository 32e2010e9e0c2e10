"""Make the layers of one plot agree on their parameters."""

from collections.abc import Iterable, Mapping
from typing import Any

from agreeplot.errors import AgreeplotError


def plain(value: Any) -> Any:
    """A parameter as lists and dicts, which can be compared and which plotnine can copy."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, str | set | frozenset) or not isinstance(value, Iterable):
        return value
    return list(value)


def shared_value(name: str, values: Iterable[Any], default: Any = None) -> Any:
    """The one value, other than the default, that a plot's parts give a parameter."""
    given = [value for value in map(plain, values) if value != default]
    for other in given[1:]:
        if other != given[0]:
            raise AgreeplotError(
                f"The plot is given both {given[0]!r} and {other!r} for {name}=, which holds for "
                "all its layers and position scales. Give it once."
            )
    return given[0] if given else default
