"""Count a lazy frame in its own engine. Only counts come back, and the usual rules read those."""

from agreeplot.data.engines.long import LongQuery, Rows
from agreeplot.data.engines.wide import count_wide

__all__ = ["LongQuery", "Rows", "count_wide"]
