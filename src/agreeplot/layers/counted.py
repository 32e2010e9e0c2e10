"""The base stat of a display that is drawn from a table of counts."""

from collections.abc import Mapping, Sequence

import pandas as pd
from pandas.api.types import is_numeric_dtype
from plotnine import geom_rect, ggplot

from agreeplot.data import Counts, Crosstab, Ratings
from agreeplot.errors import AgreeplotError
from agreeplot.layers import positions
from agreeplot.layers.defaults import add_defaults
from agreeplot.layers.geom import DisplayGeom
from agreeplot.layers.internals import Layer, evaluate_one, starting
from agreeplot.layers.layout import DisplayLayout
from agreeplot.layers.rated import RatingsStat
from agreeplot.layers.records import Drawing, Table

MAX_DISPLAY_LEVELS = 100


class CountedStat(RatingsStat):
    """The base of a display of counts. A subclass writes ``compute_table``, and may write the rest.

    The host counts ``x`` against ``y`` in each panel by the rules for ratings, and gives each panel
    square axes with its own legible ticks.
    """

    def setup_tables(self, tables: Sequence[Table]) -> None:
        """See all panels' tables once, to settle anything that they share."""

    def compute_table(self, table: Table) -> Drawing:
        """One panel's geometry and ticks."""
        raise NotImplementedError

    def before_facets(self, layer: Layer, plot: ggplot, layout: DisplayLayout) -> None:
        super().before_facets(layer, plot, layout)
        positions.take_over_axes(plot)
        self._refuse_stock_layers_on_ratings(plot)

    def compute_panels(
        self, counts: Ratings | Crosstab, layer: Layer, plot: ggplot, layout: DisplayLayout
    ) -> Mapping[int, pd.DataFrame]:
        tables = _tables(counts)
        self.setup_tables(list(tables.values()))
        drawings = {panel: self.compute_table(table) for panel, table in tables.items()}
        for drawing in drawings.values():
            positions.check_limits(plot, drawing)
        layout.drawings = drawings | layout.drawings
        if isinstance(layer.geom, DisplayGeom):
            layout.captions |= dict.fromkeys(self.caption().splitlines())
        for axis, scales in zip(("y", "x"), counts.scales, strict=True):
            scale = positions.discrete_scale(plot, axis)
            names = positions.level_names(scale, scales.common.levels)
            layout.level_names[axis] = names | layout.level_names.get(axis, {})
            layout.note_text(names.values())
        if isinstance(layer.geom, DisplayGeom | geom_rect):
            add_defaults(self.default_aesthetics(), layer, plot)
        return {panel: drawing.rows for panel, drawing in drawings.items()}

    def _refuse_stock_layers_on_ratings(self, plot: ggplot) -> None:
        raters = [self.roles[axis] for axis in ("x", "y") if isinstance(self.roles[axis], str)]
        name = type(self).__name__
        for layer in (each for each in plot.layers if not isinstance(each.stat, RatingsStat)):
            for axis, expression in starting(layer.mapping).items():
                if axis in ("x", "y") and (
                    (isinstance(expression, str) and expression in raters)
                    or not is_numeric_dtype(evaluate_one(axis, expression, layer.data, plot))
                ):
                    raise AgreeplotError(
                        f"{type(layer.geom).__name__} takes ratings as its {axis}, but {name} "
                        "draws in units of its own. Give that layer "
                        f"stat={name.removeprefix('stat_')!r}, or inherit_aes=False and numbers "
                        "in those units."
                    )


def _tables(data: Counts) -> dict[int, Table]:
    """The table of each panel that has any items."""
    is_margin = data.strata.astype(object).eq("(all)").any(axis=1).to_numpy()
    tables = {
        int(panel): Table(
            counts=counts, rows=stack.rows, columns=stack.columns, is_margin=bool(is_margin[panel])
        )
        for stack in data.tables(MAX_DISPLAY_LEVELS)
        for panel, counts in zip(stack.strata, stack.tables, strict=True)
        if counts.any()
    }
    return dict(sorted(tables.items()))
