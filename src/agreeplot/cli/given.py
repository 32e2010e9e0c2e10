"""The options that a user gave, each of which must be put to use."""

from collections.abc import Iterable, Mapping
from typing import Any

from agreeplot.errors import AgreeplotError


class Given:
    """Options by their parameters' names. Taking one marks it as used."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = {name: value for name, value in values.items() if value not in (None, ())}
        self._unused = dict.fromkeys(self._values)
        self.lists_items = False
        """Whether the command needs the rows themselves, and not only their counts."""

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def peek(self, name: str, default: Any = None) -> Any:
        return self._values.get(name, default)

    def pop(self, name: str, default: Any = None) -> Any:
        self._unused.pop(name, None)
        return self.peek(name, default)

    def take(self, *names: str) -> dict[str, Any]:
        """Those of the options that were given, as keyword arguments."""
        return {name: self.pop(name) for name in names if name in self}

    def refuse_unused(self, where: str, among: Iterable[str] | None = None) -> None:
        for name in self._unused if among is None else among:
            if name in self._unused:
                raise AgreeplotError(f"{name}= would have no effect {where}. Leave it out.")
