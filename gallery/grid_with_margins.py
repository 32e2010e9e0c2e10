"""
Does each judge do worse on some prompts than on others?
========================================================

Read along a row to compare judges, and down a column to compare prompts. The last row holds them
all. The data are simulated.
"""

from plotnine import aes, facet_grid, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_measure

grades = datasets.simulated_judges().melt(["prompt", "answer", "reference"], var_name="judge")
grades["prompts"] = (grades["prompt"] > 15).map({False: "Prompts 1-15", True: "Prompts 16-30"})
p = (
    ggplot(grades, aes("value", "reference", cluster="prompt"))
    + geom_agreement()
    + geom_measure("kappa")
    + facet_grid("prompts", "judge", margins="prompts")
    + labs(x="Judge's grade", y="Reference grade", caption="Simulated data")
    + theme(figure_size=(8, 8.6))
)
p.show()
