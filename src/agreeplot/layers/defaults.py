"""Give a layer its display's default mappings and scales, where the user has given none."""

from collections.abc import Mapping

from plotnine import aes, after_stat, ggplot
from plotnine.scales.scale_discrete import scale_discrete

from agreeplot.layers.internals import Layer
from agreeplot.layers.records import Default


def add_defaults(defaults: Mapping[str, Default], layer: Layer, plot: ggplot) -> None:
    for name, default in defaults.items():
        scale, mapped = plot.scales.get_scales(name), layer.mapping.get(name)
        if name in layer.geom.aes_params:
            continue
        if mapped is None:
            kinds = {isinstance(each, scale_discrete) for each in (scale, default.scale) if each}
            variable = default.alternative if len(kinds) > 1 else default.variable
            layer.mapping = aes(**{**layer.mapping, name: after_stat(variable)})
            if name not in plot.labels:
                setattr(plot.labels, name, default.title)
        if scale is None and (
            mapped is None or getattr(mapped, "after_stat", None) == default.variable
        ):
            plot.scales.append(default.scale)
