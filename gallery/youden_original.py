"""
Is a laboratory's error systematic or random?
=============================================

L23 lies far along the diagonal: it is high on both samples, which is bias and not imprecision. The
data are simulated.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_youden

results = datasets.simulated_round().query("analyte == 'Calcium'")
p = (
    ggplot(results, aes("sample_a", "sample_b", label="lab"))
    + geom_youden(coverage=[0.9, 0.99])
    + labs(x="Calcium in sample A", y="Calcium in sample B", caption="Simulated data")
    + theme(figure_size=(6, 4.9))
)
p.show()
