"""Do husbands and wives agree on how often sex is fun?

The dark squares fill little of the rectangles, but many couples are only a step apart.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.sexual_fun(), aes("wife", "husband", weight="count"))
    + geom_agreement()
    + geom_measure(["kappa", "b"], digits=3)
    + labs(x="Wife", y="Husband")
    + theme(figure_size=(5.2, 5))
)
p.show()
