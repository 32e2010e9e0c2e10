"""
How is eye colour distributed within each hair colour?
======================================================

A tile's area is its count. Under independence the tiles would line up in rows.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_mosaic

p = (
    ggplot(datasets.hair_eye(), aes("hair", "eye", weight="count"))
    + geom_mosaic(counts=True)
    + labs(x="Hair colour", y="Eye colour")
    + theme(figure_size=(6, 4.9))
)
p.show()
