"""Counts to estimates, intervals, tests, pooling and comparison."""

from agreeplot.inference.breakdowns import by_category, pairwise
from agreeplot.inference.comparing import compare
from agreeplot.inference.disputes import disagreements
from agreeplot.inference.independence import independence
from agreeplot.inference.measuring import measure
from agreeplot.inference.options import Interval
from agreeplot.inference.pooling import pool
from agreeplot.inference.requests import Measures, read_requests
from agreeplot.inference.symmetry import bias
from agreeplot.inference.weights import Weights

__all__ = [
    "Interval",
    "Measures",
    "Weights",
    "bias",
    "by_category",
    "compare",
    "disagreements",
    "independence",
    "measure",
    "pairwise",
    "pool",
    "read_requests",
]
