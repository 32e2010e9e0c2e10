"""The plugin host: hook specifications, discovery and look-up by name."""

from agreeplot.host.lookup import find_layer, find_measure, many_rater_measures, plugins

__all__ = ["find_layer", "find_measure", "many_rater_measures", "plugins"]
