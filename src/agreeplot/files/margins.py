"""Tell rows of data from the units, repeated headers, totals and notes around them."""

import re
from warnings import warn

import numpy as np

from agreeplot.arrays import Bools, Ints, Texts
from agreeplot.data.labels import is_null_word
from agreeplot.errors import AgreeplotWarning, listing
from agreeplot.files.numbers import is_numeral

_MOST_FOOTERS = 20
_SAMPLE = 200
_SUMMARY = re.compile(
    r"((grand )?totals?|sum(me)?|gesamt|mean|average|median|sd|std\.? ?dev\.?):?", re.IGNORECASE
)
_NOTE = re.compile(r"```|[#*] |(source|notes?):", re.IGNORECASE)


def data_rows(cells: Texts, rows: Ints, names: Texts) -> Texts:
    """The rows below a header that hold data. ``rows`` are their numbers in the file."""
    stop = _find_footer(cells, rows)
    start = int(stop > 3 and _is_units(cells[0], cells[1:stop]))
    if start:
        _warn_left_out(rows[:1], cells[:1], "units or a second header")
    if stop < len(cells):
        _warn_left_out(rows[stop:], cells[stop:], "totals or notes")
    cells = cells[start:stop]
    return cells[~_repeated_headers(cells, names)]


def _repeated_headers(cells: Texts, names: Texts) -> Bools:
    """Where joined files repeat the header. Raters 'A' and 'B' may also give grades 'A' and 'B'."""
    repeats: Bools = np.asarray((cells == names).all(axis=1))
    if repeats.any() and not repeats.all() and not any(map(is_numeral, names)):
        return repeats & (set(names) - {""}).isdisjoint(cells[~repeats].flat)
    return np.zeros(len(cells), bool)


def _find_footer(cells: Texts, rows: Ints) -> int:
    """The place of the first of the summaries and notes that end the file."""
    stop = len(cells)
    while stop > max(len(cells) - _MOST_FOOTERS, 1) and _is_footer(cells[stop - 1]):
        stop -= 1
    after_gap = False
    for index in range(stop, len(cells)):
        label, *others = cells[index][cells[index] != ""]
        after_gap |= bool(rows[index] - rows[index - 1] > 1)
        set_apart = bool(others) or after_gap or _NOTE.match(label) or _SUMMARY.fullmatch(label)
        if not set_apart or np.any(cells[:index] == label):
            stop, after_gap = index + 1, False
    return stop


def _is_footer(row: Texts) -> bool:
    """Whether the row is a named summary, or a sentence by itself."""
    label, *others = row[row != ""]
    if _SUMMARY.fullmatch(label):
        return all(map(is_numeral, others))
    return not others and len(row) > 1 and (" " in label or bool(_NOTE.match(label)))


def _is_units(row: Texts, below: Texts) -> bool:
    texts = set(row) - {""}
    if any(is_numeral(text.lstrip("<>= ")) or is_null_word(text) for text in texts):
        return False
    numeric = np.array([all(map(is_numeral, set(column) - {""})) for column in below[:_SAMPLE].T])
    numeric &= (below[:_SAMPLE] != "").any(axis=0)
    # An item's own name in the first column makes the row data, however odd its ratings are.
    unnamed = row[0] == "" or numeric[0]
    return bool(unnamed and np.any(numeric & (row != "")) and texts.isdisjoint(below.flat))


def _warn_left_out(rows: Ints, cells: Texts, kind: str) -> None:
    which = f"Row {rows[0]:,} is" if len(rows) == 1 else f"Rows {rows[0]:,} to {rows[-1]:,} are"
    warn(
        f"{which} left out as {kind}: {listing(cells[cells != ''], most=4)}. If that is data, "
        "move it among the other rows.",
        AgreeplotWarning,
        stacklevel=5,
    )
