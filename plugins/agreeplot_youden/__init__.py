"""The Youden plot, for a proficiency round with two samples."""

from collections.abc import Iterator

from agreeplot.plugin import Display, hookimpl


@hookimpl
def display() -> Iterator[Display]:
    yield Display(
        name="youden",
        geom="agreeplot_youden.layers:geom_youden",
        stat="agreeplot_youden.layers:stat_youden",
        citation="Youden (1959)",
    )
