"""
How many standard deviations out is each laboratory?
====================================================

L12 is high on one sample and low on the other, far from the diagonal: it swapped the two. The data
are simulated.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_youden

results = datasets.simulated_round().query("analyte == 'Creatinine'")
p = (
    ggplot(results, aes("sample_a", "sample_b", label="lab"))
    + geom_youden(coverage=None, rectangles=[1, 2, 3])
    + labs(x="Creatinine in sample A", y="Creatinine in sample B", caption="Simulated data")
    + theme(figure_size=(6, 4.9))
)
p.show()
