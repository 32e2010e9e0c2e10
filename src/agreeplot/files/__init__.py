"""From files as people save them to frames. What a label means is for ``data`` to decide."""

from agreeplot.files.reading import read

__all__ = ["read"]
