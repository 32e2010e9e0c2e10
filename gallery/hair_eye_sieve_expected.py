"""
What would hair and eye colour look like if they were independent?
==================================================================

A cell's area is its expected count, so the mesh is equally dense throughout.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_sieve

p = (
    ggplot(datasets.hair_eye(), aes("hair", "eye", weight="count"))
    + geom_sieve(frequency="expected", counts=True)
    + labs(x="Hair colour", y="Eye colour")
    + theme(figure_size=(5, 5))
)
p.show()
