"""
Do a woman's two eyes see equally well?
=======================================

The diagonal is far denser than expected, and the mesh thins evenly on both sides of it.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_sieve

women = datasets.vision().query("sex == 'Women'")
p = (
    ggplot(women, aes("left_eye", "right_eye", weight="count"))
    + geom_sieve()
    + labs(x="Grade of left eye", y="Grade of right eye")
    + theme(figure_size=(6, 5.4))
)
p.show()
