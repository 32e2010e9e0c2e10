"""The chart's fills. They differ in lightness, so that they survive greyscale."""

import numpy as np
from matplotlib.colors import to_hex, to_rgba

MARGIN = "#F2F2F2"  # Not white, or a rectangle could not be told from the corner beside it.
_EXACT, _NEAREST, _FURTHEST = "#173A63", "#6C9BCD", "#C9DCEF"


def default_shades(steps: int) -> list[str]:
    """A fill for exact agreement, one for each step, and one for the margins."""
    shares = [0.35] if steps == 1 else np.linspace(0, 1, steps)
    return [_EXACT, *(_mix(_NEAREST, _FURTHEST, share) for share in shares), MARGIN]


def tint(color: str, step: float, steps: float) -> str:
    """A lighter shade of a user's colour, for partial agreement."""
    return _mix(color, (1, 1, 1, to_rgba(color)[3]), 0.5 + 0.25 * (step - 1) / steps)


def _mix(start: str, stop: str | tuple[float, float, float, float], share: float) -> str:
    red, green, blue, alpha = np.average([to_rgba(start), to_rgba(stop)], 0, [1 - share, share])
    return to_hex((red, green, blue, alpha), keep_alpha=alpha < 0.999)
