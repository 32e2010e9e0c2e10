"""
How far is each pairing of hair and eye colour from independence?
=================================================================

A bar's height is its residual, and its area the excess or shortfall of students.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_association, geom_measure

p = (
    ggplot(datasets.hair_eye(), aes("hair", "eye", weight="count"))
    + geom_association()
    + geom_measure("cramers_v")
    + labs(x="Hair colour", y="Eye colour")
    + theme(figure_size=(6, 4.9))
)
p.show()
