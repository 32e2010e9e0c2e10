"""Look measures and layers up by name."""

from functools import cache
from pkgutil import resolve_name

import pandas as pd

from agreeplot.errors import AgreeplotError, listing, suggestion
from agreeplot.host.discovery import PROJECT, Offer, Record, catalogue, warn_broken
from agreeplot.plugin import Display, Measure


def plugins() -> pd.DataFrame:
    """The installed measures and displays, with the ``provider`` and ``version`` of each."""
    found = catalogue()
    rows = _describe("measure", found.measures) + _describe("display", found.displays)
    return pd.DataFrame(rows, columns=["kind", "name", "provider", "version", "citation"])


def find_measure(name: str) -> Measure:
    """The measure called ``name`` or ``provider/name``."""
    offers = catalogue().measures
    if offer := _choose(name, offers):
        return offer.record
    hint = suggestion(name, [offer.record.name for offer in offers])
    raise AgreeplotError(f"There is no measure {name!r}. {hint}")


def many_rater_measures() -> list[str]:
    return [offer.record.name for offer in catalogue().measures if offer.record.estimate_ratings]


def find_layer(name: str) -> type:
    """The class of a display's geom or stat, such as ``geom_agreement``."""
    kind, _, display = name.partition("_")
    classes = _layer_classes()
    if offer := _choose(display, list(classes)):
        return classes[offer][kind]
    hint = suggestion(name, [f"{kind}_{offer.record.name}" for offer in classes])
    raise AttributeError(f"No installed plugin provides {name}. {hint}")


@cache
def _layer_classes() -> dict[Offer[Display], dict[str, type]]:
    # All at once: plotnine finds stat="name" only among classes that are already defined.
    classes = {}
    for offer in catalogue().displays:
        display = offer.record
        try:
            classes[offer] = {
                "geom": resolve_name(display.geom),
                "stat": resolve_name(display.stat),
            }
        except Exception as error:
            warn_broken(display.name, offer.provider, error)
    return classes


def _choose(name: str, offers: list[Offer[Record]]) -> Offer[Record] | None:
    matches = [offer for offer in offers if name in (offer.record.name, offer.qualified_name)]
    matches = [offer for offer in matches if offer.provider == PROJECT] or matches
    if len(matches) > 1:
        raise AgreeplotError(
            f"Several plugins provide {name!r}: {listing(m.qualified_name for m in matches)}. "
            "Ask for a measure by that full name, and import a display from its own package."
        )
    return matches[0] if matches else None


def _describe(kind: str, offers: list[Offer[Record]]) -> list[tuple[str, ...]]:
    return [(kind, o.record.name, o.provider, o.version, o.record.citation) for o in offers]
