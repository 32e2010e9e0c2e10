"""
Does the bias in Berkeley's admissions hold within departments?
===============================================================

No: only department A differs from chance, and it favours women.
"""

from plotnine import aes, facet_wrap, ggplot, labs, theme

from agreeplot import datasets, geom_fourfold

p = (
    ggplot(datasets.berkeley(), aes("admit", "gender", weight="count"))
    + geom_fourfold(confidence_level=0.99)
    + facet_wrap("department", labeller=lambda name: f"Department {name}")
    + labs(x="Decision", y="Gender")
    + theme(figure_size=(7.4, 6.2))
)
p.show()
