"""
Do the neurologists agree equally well on the patients of both cities?
======================================================================

The cities' intervals overlap and the tests find no difference, so each diamond can stand for both.
"""

from plotnine import aes, ggplot, theme

from agreeplot import datasets, geom_forest

mapping = aes("new_orleans", "winnipeg", weight="count", stratum="patients")
p = (
    ggplot(datasets.multiple_sclerosis(), mapping)
    + geom_forest(["kappa", "b"], weights="quadratic")
    + theme(figure_size=(6.4, 3.6))
)
p.show()
