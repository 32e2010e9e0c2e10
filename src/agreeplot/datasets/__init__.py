"""Published tables, as tidy counts with ordered categories, and simulated data sets.

Each frame's ``attrs["source"]`` credits the study that collected the ratings.
"""

from agreeplot.datasets.raters import cause_of_death, mammography, multiple_sclerosis
from agreeplot.datasets.simulated import simulated_judges, simulated_round
from agreeplot.datasets.two_way import berkeley, draft_lottery, hair_eye, sexual_fun, vision

__all__ = [
    "berkeley",
    "cause_of_death",
    "draft_lottery",
    "hair_eye",
    "mammography",
    "multiple_sclerosis",
    "sexual_fun",
    "simulated_judges",
    "simulated_round",
    "vision",
]
