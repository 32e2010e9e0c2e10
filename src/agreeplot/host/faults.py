"""Name the plugin, and its distribution, in whatever goes wrong while its code runs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from agreeplot.errors import AgreeplotError
from agreeplot.host.discovery import Offer, catalogue
from agreeplot.plugin import Measure


class PluginError(AgreeplotError):
    """A plugin failed, as against refusing its input. The cause is what it raised."""

    @property
    def wrote_into_input(self) -> bool:
        return _wrote_into_input(self.__cause__)


def blaming_measure(name: str, measure: Measure) -> AbstractContextManager[None]:
    """A context in which to call a measure's functions and read their results."""

    def offer() -> Offer[Any] | None:
        offers = catalogue().measures
        return next((o for o in offers if measure in (o.record, *o.record.variants)), None)

    return _blaming(f"Measure {name!r}", offer, "Correct its functions")


def blaming_layer(part: object, method: str) -> AbstractContextManager[None]:
    """The same, for a method of a display's stat or geom."""
    package = type(part).__module__.partition(".")[0]

    def offer() -> Offer[Any] | None:
        offers = catalogue().displays
        return next((o for o in offers if package in map(_package, o.record.modules)), None)

    return _blaming(f"{type(part).__name__}.{method}", offer, "Check the layer's arguments")


@contextmanager
def _blaming(subject: str, find: Callable[[], Offer[Any] | None], remedy: str) -> Iterator[None]:
    try:
        yield
    except AgreeplotError as refusal:
        if (offer := find()) is None or not offer.is_built_in:
            refusal.add_note(f"Raised in: {_title(subject, offer)}")
        raise
    except (Exception, SystemExit) as error:
        if _wrote_into_input(error):
            remedy = "It must leave its input unchanged. Make it work on a copy"
        raise PluginError(
            f"{_title(subject, find())} failed ({type(error).__name__}: {error}). "
            f"{remedy}, or tell the plugin's author."
        ) from error


def _title(subject: str, offer: Offer[Any] | None) -> str:
    return f"{subject} of {offer.provider} {offer.version}" if offer else subject


def _package(module: str) -> str:
    return module.partition(".")[0]


def _wrote_into_input(error: BaseException | None) -> bool:
    return isinstance(error, ValueError) and "read-only" in str(error)
