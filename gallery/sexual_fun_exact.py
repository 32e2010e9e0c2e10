"""
How often do husbands and wives give the very same answer?
==========================================================

The dark squares are the couples who do. Their share of the rectangles is B, and it is small.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.sexual_fun(), aes("wife", "husband", weight="count"))
    + geom_agreement(steps=0, count_axis=True)
    + geom_measure("b", digits=3)
    + labs(x="Wife", y="Husband")
    + theme(figure_size=(5.2, 5))
)
p.show()
