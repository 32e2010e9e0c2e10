"""
Was the 1970 US draft lottery random?
=====================================

Birthdays late in the year crowd into the first third drawn, and early ones into the last.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_sieve

p = (
    ggplot(datasets.draft_lottery(), aes("month", "risk", weight="count"))
    + geom_sieve()
    + labs(x="Month of birth", y="Risk of being drafted")
    + theme(figure_size=(7.5, 4.2), aspect_ratio=0.5)
)
p.show()
