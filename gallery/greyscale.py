"""
Will the chart survive a black-and-white journal?
=================================================

With a grey scale, black is exact agreement and each lighter shade is a step further off.
"""

from plotnine import aes, facet_wrap, ggplot, labs, scale_fill_grey, theme

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.multiple_sclerosis(), aes("new_orleans", "winnipeg", weight="count"))
    + geom_agreement(steps=2, diagonal_color="grey")
    + geom_measure(["b", "b:linear"])
    + facet_wrap("patients")
    + scale_fill_grey()
    + labs(x="New Orleans neurologist", y="Winnipeg neurologist")
    + theme(figure_size=(8.4, 4.5))
)
p.show()
