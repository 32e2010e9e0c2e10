"""Save a gallery script's plot where it would show it: for the manual, or render.py SCRIPT PNG."""

import runpy
import sys
from pathlib import Path
from unittest.mock import patch

from plotnine import ggplot
from plotnine.composition import Compose

# The gallery's order, by a word in each script's name.
_ORDER = "figure|sexual|prevalence|judges|forest|sieve|association|mosaic|fourfold|youden"

_shown = []
_patches = [
    patch.object(kind, "show", lambda plot: _shown.append(plot)) for kind in (ggplot, Compose)
]


def reset(gallery_conf, fname, when):
    for each in _patches:
        each.start() if when == "before" else each.stop()


def scrape(block, block_vars, gallery_conf):
    from sphinx_gallery.scrapers import figure_rst

    paths = [_save(next(block_vars["image_path_iterator"])) for _ in range(len(_shown))]
    return figure_rst(paths, gallery_conf["src_dir"])


def place(name):
    return [word not in name for word in _ORDER.split("|")], name


def _save(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    _shown.pop(0).save(path, dpi=200, verbose=False)
    return path


if __name__ == "__main__":
    script, figure = sys.argv[1:]
    reset(None, script, "before")
    runpy.run_path(script)
    _save(figure)
