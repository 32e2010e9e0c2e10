"""From files as people save them to frames. What a label means is for ``data`` to decide."""

from agreeplot.files.reading import read
from agreeplot.files.scanning import scan

__all__ = ["read", "scan"]
