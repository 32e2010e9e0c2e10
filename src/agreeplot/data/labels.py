"""When two spellings are one label."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

Label = int | float | str

# The one plain way to write a number. "01" and "250.10" are codes, and stay text.
_PLAIN_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,30}))(?:\.0|(\.[0-9]{0,16}[1-9]))?")
_TRUTH = {"True": True, "False": False}
_NULL_WORDS = frozenset(
    {"none", "na", "n/a", "nan", "null"}
    # What a spreadsheet puts in place of a value.
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "(blank)"}
)
_FIXED_DECIMALS = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,15}")
_TOTAL = re.compile(
    r"(.*\b(totals?|sum)\b.*|all|overall|tota(al|le|lt)|s[ou]mme|suma|gesamt|\u03a3|\u2211):?",
    re.IGNORECASE,
)


def as_label(value: Any) -> Label | None:
    """The label that a value stands for, or None if it is blank or null.

    >>> [as_label(value) for value in (1.0, " 1", "1.0", "01", "250.10", " ", None)]
    [1, 1, 1, '01', '250.10', None, None]
    """
    if isinstance(value, str):
        return _from_text(unicodedata.normalize("NFC", value).strip())
    if isinstance(value, int):
        return value
    if isinstance(value, np.integer | np.bool_):
        return as_label(value.item())
    if pd.isna(value) is True:
        return None
    if isinstance(value, Real | Decimal):
        # Through text, so that a 32-bit 0.1 is the same label as a 64-bit one.
        number = float(str(value) if isinstance(value, np.floating) else value)
        return _from_float(number)
    return _from_text(str(value))


def _from_float(number: float) -> Label:
    # Fifteen digits keep any typed decimal, and shed the noise in 0.1 + 0.2.
    rounded = number if number.is_integer() else float(f"{number:.15g}")
    return int(rounded) if rounded.is_integer() else rounded


def _from_text(text: str) -> Label | None:
    if number := _PLAIN_NUMBER.fullmatch(text):
        return _from_float(float(text)) if number[2] else int(number[1])
    return _TRUTH.get(text, text or None)


def is_number(label: Label) -> bool:
    return not isinstance(label, str) and math.isfinite(label)


def value_of(label: Label) -> float:
    """A number's value, even if it is spelt with trailing zeros, and otherwise NaN.

    >>> [value_of(label) for label in (2, "2.50", "01", "low")]
    [2.0, 2.5, nan, nan]
    """
    return (
        math.nan
        if isinstance(label, str) and not _FIXED_DECIMALS.fullmatch(label)
        else float(label)
    )


def is_total_word(label: object) -> bool:
    """Whether the label is a common name for a row or column of totals."""
    return isinstance(label, str) and bool(_TOTAL.fullmatch(label))


def fold(label: Label) -> str:
    """The label without what typing adds to a word: letter case, full width, a final period."""
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def group_by_fold(labels: Iterable[Label]) -> dict[str, list[Label]]:
    groups = defaultdict(list)
    for label in labels:
        groups[fold(label)].append(label)
    return groups


def is_null_word(label: Label) -> bool:
    """Whether the label is a common way to write "missing", such as NA."""
    return isinstance(label, str) and label.casefold() in _NULL_WORDS
