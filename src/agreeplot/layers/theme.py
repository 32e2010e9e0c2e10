"""The look of a display whose user has chosen no theme."""

from collections.abc import Mapping
from typing import Any

from plotnine import element_blank, element_rect, element_text, ggplot, theme, theme_gray
from plotnine.options import get_option

# An element, the property that a user would change to overrule us, and our setting.
_LOOK: list[tuple[str, str, Any]] = [
    ("panel_background", "facecolor", element_rect(fill="white")),
    ("panel_grid_major", "color", element_blank()),
    ("panel_grid_minor", "color", element_blank()),
    ("strip_background", "facecolor", element_rect(fill="none")),
    ("strip_text", "weight", element_text(weight="bold")),
    ("strip_text_x", "ha", element_text(ha="left")),
    ("legend_title", "size", element_text(size=9.5)),
    ("legend_box_spacing", "value", 0.015),
]


def apply_print_look(plot: ggplot, own: Mapping[str, Any]) -> None:
    """Clear plotnine's grey background, which would read as one more shade of a display.

    A theme that the user chose stays, and so does each setting that they changed.
    """
    current, stock = plot.theme, theme_gray()
    if type(current) is not theme_gray or get_option("current_theme") is not None:
        return
    look = {
        name: setting
        for name, key, setting in _LOOK
        if current.getp((name, key)) == stock.getp((name, key))
        and not current.themeables.is_blank(name)
    }
    look |= {
        name: setting
        for name, setting in own.items()
        if current.themeables.get(name) == stock.themeables.get(name)
    }
    plot.theme = current + theme(**look)
