"""One estimate from many strata, and a test that they are equal."""

from agreeplot.inference.pooling.table import pool

__all__ = ["pool"]
