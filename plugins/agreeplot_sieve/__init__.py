"""The sieve diagram."""

from collections.abc import Iterator

from agreeplot.plugin import Display, hookimpl


@hookimpl
def display() -> Iterator[Display]:
    yield Display(
        name="sieve",
        geom="agreeplot_sieve.layers:geom_sieve",
        stat="agreeplot_sieve.layers:stat_sieve",
        citation="Riedwyl and Schüpbach (1983, 1994)",
    )
