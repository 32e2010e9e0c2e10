"""Find the installed plugins, and collect what each one offers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import EntryPoint, distribution, entry_points
from typing import Generic, NamedTuple, TypeVar

import pluggy

from agreeplot.errors import listing
from agreeplot.host import hookspecs
from agreeplot.host.loading import Loader, Task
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

    @property
    def is_built_in(self) -> bool:
        return self.provider == PROJECT


class Catalogue(NamedTuple):
    measures: list[Offer[Measure]]
    displays: list[Offer[Display]]


def catalogue() -> Catalogue:
    """All that the working plugins offer, with the built-ins first."""
    loaded = loader().results()
    return Catalogue(
        [offer for each in loaded for offer in each.measures],
        [offer for each in loaded for offer in each.displays],
    )


@cache
def loader() -> Loader[Catalogue]:
    """pluggy's own stops at the first failed import, and skips an entry name that it has seen."""
    entries = entry_points(group=PROJECT)
    ordered = sorted(entries, key=lambda e: (_origin(e)[0] != PROJECT, _origin(e), e.name))
    return Loader(map(_task, ordered))


@cache
def built_in_packages() -> frozenset[str]:
    """The host's package and its own plugins', without importing any."""
    entries = distribution(PROJECT).entry_points.select(group=PROJECT)
    return frozenset([PROJECT, *(entry.module for entry in entries)])


def _task(entry: EntryPoint) -> Task[Catalogue]:
    provider, _ = _origin(entry)
    module = entry.value.partition(":")[0]
    return Task(f"Plugin {entry.name!r} of {provider}", provider, (module,), partial(_load, entry))


def _load(entry: EntryPoint) -> Catalogue:
    hooks, origin = _hooks(entry.load()), _origin(entry)
    return Catalogue(
        [Offer(record, *origin) for record in _collect(hooks.measure, Measure)],
        [Offer(record, *origin) for record in _collect(hooks.display, Display)],
    )


def _origin(entry: EntryPoint) -> tuple[str, str]:
    return (entry.dist.name, entry.dist.version) if entry.dist else (entry.value, "")


def _hooks(plugin: object) -> pluggy.HookRelay:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()  # A misspelt hook registers without complaint.
    if not manager.get_hookcallers(plugin):
        raise TypeError("it has no measure or display function marked with @hookimpl")
    return manager.hook


def _collect(hook: pluggy.HookCaller, kind: type[Record]) -> list[Record]:
    results = hook()
    if len(results) < len(hook.get_hookimpls()):  # pluggy drops a None.
        raise TypeError(f"its {hook.name} hook gave None, where it should yield a {kind.__name__}")
    records: list[Record] = []
    for result in results:
        several = isinstance(result, Iterable) and not isinstance(result, str)
        records += result if several else [result]
    for record in records:
        if not isinstance(record, kind):
            raise TypeError(f"its {hook.name} hook gave {record!r}, not a {kind.__name__}")
    if repeated := [name for name, n in Counter(each.name for each in records).items() if n > 1]:
        raise ValueError(f"its {hook.name} hook gave {listing(repeated)} more than once")
    return records
