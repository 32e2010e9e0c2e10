"""
Were men and women admitted alike in every Berkeley department?
===============================================================

Each square is a department's odds ratio, and the diamond is the pooled one. Only department A
departs from 1, and it favours women.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_forest

p = (
    ggplot(datasets.berkeley(), aes("admit", "gender", weight="count", stratum="department"))
    + geom_forest("odds_ratio")
    + labs(x="Odds of admission, men over women (95% CI)", y="Department")
    + theme(figure_size=(6.4, 3.2))
)
p.show()
