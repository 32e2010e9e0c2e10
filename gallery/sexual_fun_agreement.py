"""
Do husbands and wives agree on how often sex is fun?
====================================================

The dark squares fill little of the rectangles, but many couples are only a step apart. Weighted B
gives those 8/9 of the credit.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.sexual_fun(), aes("wife", "husband", weight="count"))
    + geom_agreement()
    + geom_measure(["b:unweighted", "b"], weights=[1, 8 / 9], digits=3)
    + labs(x="Wife", y="Husband")
    + theme(figure_size=(5.2, 5))
)
p.show()
