"""
Can I plot a measure of my own?
===============================

Specific agreement is not built in, so one formula defines it here. A nosologist and an expert panel
agree well on deaths from cardiovascular disease (CVD), and far less on other causes, which kappa
alone does not show.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import Measure, datasets, geom_forest


def specific_agreement(level, symbol):
    """Of all the times that either rater chose a level, the share that the other did too."""
    return Measure(
        name=f"specific_{level}",
        symbol=symbol,
        estimate=lambda t: 2 * t[level, level] / (t[level].sum() + t[:, level].sum()),
        bounds=(0, 1),
        shape=(2, 2),
        smooth=True,
        depends_on=["level_order"],
    )


deaths = datasets.cause_of_death()
p = (
    ggplot(deaths, aes("nosologist", "expert_panel", weight="count", stratum="age"))
    + geom_forest(
        [specific_agreement(0, "On CVD"), specific_agreement(1, "On other causes"), "kappa"]
    )
    + labs(x="Agreement")
    + theme(figure_size=(7.5, 4))
)
p.show()
