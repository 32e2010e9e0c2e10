"""Counts to estimates, standard errors and intervals."""

from agreeplot.inference.independence import independence
from agreeplot.inference.measuring import measure
from agreeplot.inference.options import Interval
from agreeplot.inference.requests import Measures, read_requests
from agreeplot.inference.weights import Weights

__all__ = ["Interval", "Measures", "Weights", "independence", "measure", "read_requests"]
