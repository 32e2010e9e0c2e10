"""
Which laboratories need to act, in a round of six analytes?
===========================================================

Each analyte has its own centre and scale. L07's slipped decimal point sits at the panel's edge. The
data are simulated.
"""

from plotnine import aes, facet_wrap, ggplot, labs, theme

from agreeplot import datasets, geom_youden, youden

results = datasets.simulated_round()
verdicts = youden(results, "sample_a", "sample_b", lab="lab", by="analyte")
print(verdicts.query("verdict == 'action'")[["analyte", "lab", "z_x", "z_y", "z_random"]].round(1))

p = ggplot(results, aes("sample_a", "sample_b", color="method", label="lab")) + geom_youden()
p += facet_wrap("analyte", scales="free")
p += labs(x="Sample A", y="Sample B", color="Method", caption="Simulated data")
p += theme(figure_size=(10, 6.2))
p.show()
