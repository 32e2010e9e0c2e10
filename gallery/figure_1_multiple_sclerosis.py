"""
Do two neurologists diagnose multiple sclerosis alike?
======================================================

The rectangles run above the diagonal: the Winnipeg neurologist favours the firmer diagnoses. After
Bangdiwala and Shankar (2013), Figure 1.
"""

from plotnine import aes, facet_wrap, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.multiple_sclerosis(), aes("new_orleans", "winnipeg", weight="count"))
    + geom_agreement()
    + geom_measure(["kappa", "b", "kappa:quadratic", "b:quadratic"], digits=3)
    + facet_wrap("patients", labeller=lambda city: f"{city} patients")
    + labs(x="New Orleans neurologist", y="Winnipeg neurologist")
    + theme(figure_size=(8.4, 4.5))
)
p.show()
