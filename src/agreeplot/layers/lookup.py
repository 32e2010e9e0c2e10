"""Import the installed displays' classes, and find one by name."""

from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from plotnine.geoms.geom import geom
from plotnine.stats.stat import stat

from agreeplot.host.discovery import Offer, catalogue
from agreeplot.host.loading import Loader, Task
from agreeplot.host.lookup import advice, choose
from agreeplot.layers.registry import keeping_names
from agreeplot.plugin import Display


def find_layer(name: str) -> type:
    """The class of a display's geom or stat, such as ``geom_agreement``."""
    kind, _, display = name.partition("_")
    offers = catalogue().displays
    # All of them: plotnine finds stat="name" only among classes that are already defined.
    working = [offer for offer in offers if _loader(offer).results()]
    if offer := choose(display, working):
        return _loader(offer).results()[0][kind]
    failures = [_loader(each).failures for each in offers if each.record.name == display]
    reasons = [reason for each in failures for reason in each.values()]
    hint = " ".join(reasons) or advice(name, [f"{kind}_{each.record.name}" for each in working])
    raise AttributeError(f"No installed plugin provides {name}. {hint}")


def classes_of(display: Display) -> dict[str, Any]:
    """A display's ``geom`` and ``stat``."""
    classes = {}
    for base in (geom, stat):
        path = getattr(display, base.__name__)
        with keeping_names():
            classes[base.__name__] = found = resolve_name(path)
        if not (isinstance(found, type) and issubclass(found, base)):
            raise TypeError(f"{path!r} is not the class of a {base.__name__}")
    return classes


@cache
def _loader(offer: Offer[Display]) -> Loader[dict[str, type]]:
    display = offer.record
    title = f"Display {display.name!r} of {offer.provider}"
    return Loader([Task(title, offer.provider, display.modules, partial(classes_of, display))])
