"""Fit text to a figure from its measured size. All lengths here are in points."""

from agreeplot.layers.fitting.boxes import Boxed
from agreeplot.layers.fitting.captions import Caption
from agreeplot.layers.fitting.figure import fit_when_drawn
from agreeplot.layers.fitting.outline import Outline, Shape
from agreeplot.layers.fitting.pins import Pinned
from agreeplot.layers.fitting.text import first_wrap, keep_text_literal

__all__ = [
    "Boxed",
    "Caption",
    "Outline",
    "Pinned",
    "Shape",
    "first_wrap",
    "fit_when_drawn",
    "keep_text_literal",
]
