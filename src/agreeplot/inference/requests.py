"""Read which measures a user asks for, and with which weights."""

from collections.abc import Iterable
from dataclasses import dataclass

from agreeplot.data.frames import as_list
from agreeplot.errors import AgreeplotError, listing, suggestion
from agreeplot.host import find_measure
from agreeplot.inference.weights import POWERS, Weights
from agreeplot.plugin import Measure

Measures = str | Measure | Iterable[str | Measure]

_NAMED_WEIGHTS = (*POWERS, "unweighted")


@dataclass(frozen=True, eq=False)
class Request:
    """One measure, as it is to be computed."""

    measure: Measure
    stem: str
    """The measure's name, as the user wrote it."""
    qualifier: str = ""
    """The variant or the weights."""
    weights: Weights = None

    @property
    def name(self) -> str:
        return f"{self.stem}:{self.qualifier}" if self.qualifier else self.stem


def read_requests(measures: Measures, weights: Weights = None) -> list[Request]:
    """The requests, with ``weights`` given to each measure that takes weights and names none."""
    check_weights_name(weights)
    requests = [_read(each, weights) for each in as_list(measures)]
    if not requests:
        raise AgreeplotError("No measure was asked for. Name one or more, as in ['kappa', 'b'].")
    if weights is not None and not any(request.measure.weights for request in requests):
        raise AgreeplotError(
            f"weights= would have no effect on {listing(r.name for r in requests)}. Leave it out."
        )
    return requests


def check_weights_name(weights: Weights) -> None:
    if isinstance(weights, str) and weights not in _NAMED_WEIGHTS:
        raise AgreeplotError(
            f"There are no weights {weights!r}. {suggestion(weights, _NAMED_WEIGHTS)}"
        )


def _read(asked: object, weights: Weights) -> Request:
    if isinstance(asked, Measure):
        return _weighted(asked, asked.name, weights)
    if not isinstance(asked, str):
        raise AgreeplotError(
            f"{asked!r} is not a measure. Give a name such as 'kappa', or wrap a function of a "
            "table in Measure(name=..., estimate=...)."
        )
    stem, _, qualifier = asked.partition(":")
    measure = find_measure(stem)
    variants = {variant.name: variant for variant in measure.variants}
    if not qualifier:
        return _weighted(measure, stem, weights)
    if qualifier in variants:
        return _weighted(variants[qualifier], asked, weights)
    if measure.weights and qualifier in _NAMED_WEIGHTS:
        return _weighted(measure, stem, qualifier)
    known = [*variants, *(_NAMED_WEIGHTS if measure.weights else ())]
    hint = suggestion(qualifier, known) if known else f"Ask for {stem!r} alone."
    raise AgreeplotError(f"{stem!r} has no weights or variant {qualifier!r}. {hint}")


def _weighted(measure: Measure, stem: str, weights: Weights) -> Request:
    qualifier = weights if isinstance(weights, str) else "custom"
    if weights is None or qualifier == "unweighted" or not measure.weights:
        return Request(measure, stem)
    return Request(measure, stem, qualifier, weights)
