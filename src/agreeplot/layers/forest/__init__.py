"""The forest plot: each stratum's measure, and the pooled value."""

from agreeplot.layers.forest.geom import geom_forest
from agreeplot.layers.forest.stat import stat_forest

__all__ = ["geom_forest", "stat_forest"]
