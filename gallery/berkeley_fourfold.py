"""
Were men more likely than women to be admitted to Berkeley in 1973?
===================================================================

Overall, yes: the rings of neighbouring quadrants do not overlap.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_fourfold, geom_measure

p = (
    ggplot(datasets.berkeley(), aes("admit", "gender", weight="count"))
    + geom_fourfold(confidence_level=0.99)
    + geom_measure("odds_ratio", confidence_level=0.99)
    + labs(x="Decision", y="Gender")
    + theme(figure_size=(4.6, 5))
)
p.show()
