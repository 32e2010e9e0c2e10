"""Find the installed plugins, and collect what each one offers."""

import warnings
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

import pluggy

from agreeplot.errors import AgreeplotWarning
from agreeplot.host import hookspecs
from agreeplot.plugin import Display, Measure

PROJECT = "agreeplot"

Record = TypeVar("Record", Measure, Display)


@dataclass(frozen=True)
class Offer(Generic[Record]):
    """A measure or a display, and the distribution that provides it."""

    record: Record
    provider: str
    version: str

    @property
    def qualified_name(self) -> str:
        return f"{self.provider}/{self.record.name}"


@dataclass(frozen=True)
class Catalogue:
    measures: list[Offer[Measure]]
    displays: list[Offer[Display]]


@cache
def catalogue() -> Catalogue:
    """All that the working plugins offer.

    pluggy's own loader stops at the first failed import and skips an entry name that it has
    seen, so each entry point is loaded here, by itself.
    """
    found = Catalogue([], [])
    for entry in sorted(entry_points(group=PROJECT), key=lambda e: (_origin(e), e.name)):
        try:
            hooks = _hooks(entry.load())
            measures = _collect(hooks.measure, Measure)
            displays = _collect(hooks.display, Display)
        except Exception as error:
            warn_broken(entry.name, _origin(entry)[0], error)
        else:
            found.measures.extend(Offer(record, *_origin(entry)) for record in measures)
            found.displays.extend(Offer(record, *_origin(entry)) for record in displays)
    return found


def warn_broken(name: str, provider: str, error: Exception) -> None:
    warnings.warn(
        f"Plugin {name!r} of {provider} is left out ({type(error).__name__}: {error}). "
        f"Upgrade or uninstall {provider}.",
        AgreeplotWarning,
        stacklevel=2,
    )


def _origin(entry: EntryPoint) -> tuple[str, str]:
    return (entry.dist.name, entry.dist.version) if entry.dist else (entry.module, "")


def _hooks(plugin: object) -> pluggy.HookRelay:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()  # A misspelt hook registers without complaint.
    return manager.hook


def _collect(hook: pluggy.HookCaller, kind: type[Record]) -> list[Record]:
    records = [record for result in hook() for record in result]
    for record in records:
        if not isinstance(record, kind):
            raise TypeError(f"its {hook.name} hook gave {record!r}, not a {kind.__name__}")
    return records
