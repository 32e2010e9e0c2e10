"""From a user's frame, in each of its shapes, to checked counts of patterns."""

from agreeplot.data.reading.common import Scaler
from agreeplot.data.reading.long import read_long
from agreeplot.data.reading.tallied import read_tallied
from agreeplot.data.reading.wide import read_wide

__all__ = ["Scaler", "read_long", "read_tallied", "read_wide"]
