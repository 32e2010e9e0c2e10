"""
Which model judge grades most like the reference, and how do the others err?
============================================================================

The lenient judge's rectangles bow above the diagonal: that is bias. The noisy judge's stay on it,
but hold small squares. The intervals treat each prompt as one sampling unit. The data are
simulated.
"""

from plotnine import aes, facet_wrap, ggplot, labs, theme

from agreeplot import Ratings, datasets, geom_agreement, geom_measure

graders = ["reference", "careful", "lenient", "noisy"]
pairs = Ratings.from_wide(datasets.simulated_judges(), graders, cluster="prompt").to_pairs(
    "reference"
)

p = (
    ggplot(pairs, aes("rating_2", "rating_1", weight="count", cluster="prompt"))
    + geom_agreement()
    + geom_measure(["kappa", "kappa:quadratic"])
    + facet_wrap("rater_2", labeller=lambda judge: f"The {judge} judge")
    + labs(x="Judge's grade", y="Reference grade", caption="Simulated data")
    + theme(figure_size=(10, 4.2))
)
p.show()
