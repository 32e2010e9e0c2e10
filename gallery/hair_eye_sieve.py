"""
Which hair and eye colours go together?
=======================================

A dense, solid mesh holds more students than expected: blue eyes with blond hair above all.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_sieve

p = (
    ggplot(datasets.hair_eye(), aes("hair", "eye", weight="count"))
    + geom_sieve(counts=True)
    + labs(x="Hair colour", y="Eye colour")
    + theme(figure_size=(6, 5.2))
)
p.show()
