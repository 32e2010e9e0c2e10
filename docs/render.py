"""Run a gallery script, and save its plot where it would show it: render.py SCRIPT FIGURE."""

import runpy
import sys
from pathlib import Path
from unittest.mock import patch

from plotnine import ggplot

script, figure = map(Path, sys.argv[1:])
figure.parent.mkdir(parents=True, exist_ok=True)
with patch.object(ggplot, "show", lambda plot: plot.save(figure, dpi=200, verbose=False)):
    runpy.run_path(str(script))
