"""A measure as a function of counts. Inference sees no more, so it serves every measure alike."""

from agreeplot.inference.estimators.base import Estimator
from agreeplot.inference.estimators.difference import Difference
from agreeplot.inference.estimators.formulas import Formulas
from agreeplot.inference.estimators.tables import TableEstimator
from agreeplot.inference.estimators.votes import VoteEstimator

__all__ = ["Difference", "Estimator", "Formulas", "TableEstimator", "VoteEstimator"]
