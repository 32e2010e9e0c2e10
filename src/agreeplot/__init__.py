"""Show and measure agreement between raters in plotnine's grammar of graphics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agreeplot import datasets
from agreeplot.data import Crosstab, Ratings
from agreeplot.errors import AgreeplotError, AgreeplotWarning
from agreeplot.host import find_layer, plugins
from agreeplot.inference import (
    bias,
    by_category,
    compare,
    disagreements,
    independence,
    measure,
    pairwise,
    pool,
)
from agreeplot.plugin import Measure

if TYPE_CHECKING:
    from agreeplot.layers import geom_forest, geom_measure, stat_forest, stat_measure
    from agreeplot_agreement.layers import geom_agreement, stat_agreement
    from agreeplot_association.layers import geom_association, stat_association
    from agreeplot_fourfold.layers import geom_fourfold, stat_fourfold
    from agreeplot_mosaic.layers import geom_mosaic, stat_mosaic
    from agreeplot_sieve.layers import geom_sieve, stat_sieve
    from agreeplot_youden.layers import geom_youden, stat_youden
    from agreeplot_youden.table import youden

__all__ = [
    "AgreeplotError",
    "AgreeplotWarning",
    "Crosstab",
    "Measure",
    "Ratings",
    "bias",
    "by_category",
    "compare",
    "datasets",
    "disagreements",
    "geom_agreement",
    "geom_association",
    "geom_forest",
    "geom_fourfold",
    "geom_measure",
    "geom_mosaic",
    "geom_sieve",
    "geom_youden",
    "independence",
    "measure",
    "pairwise",
    "plugins",
    "pool",
    "stat_agreement",
    "stat_association",
    "stat_forest",
    "stat_fourfold",
    "stat_measure",
    "stat_mosaic",
    "stat_sieve",
    "stat_youden",
    "youden",
]


def _load(name: str) -> Any:
    # Layers load on first use, so that computing a measure never waits for plotnine.
    if name in ("geom_forest", "geom_measure", "stat_forest", "stat_measure"):
        return getattr(import_module("agreeplot.layers"), name)
    if name == "youden":
        return import_module("agreeplot_youden.table").youden
    if name.startswith(("geom_", "stat_")):
        return find_layer(name)
    raise AttributeError(f"module 'agreeplot' has no attribute {name!r}")


if not TYPE_CHECKING:  # A type checker would take any misspelt name for a layer.
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
