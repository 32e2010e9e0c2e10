"""
What does each display show of one table?
=========================================

The agreement chart shows how little the neurologists agree exactly. The sieve shows which pairs of
grades are commoner than chance, and the association plot by how much.
"""

from plotnine import aes, ggplot, labs, theme

from agreeplot import datasets, geom_agreement, geom_association, geom_sieve

patients = datasets.multiple_sclerosis().query("patients == 'Winnipeg'")
base = ggplot(patients, aes("new_orleans", "winnipeg", weight="count"))
base += labs(x="New Orleans neurologist", y="Winnipeg neurologist")
p = (
    (base + geom_agreement() + labs(title="Agreement"))
    | (base + geom_sieve() + labs(title="Sieve"))
    | (base + geom_association() + labs(title="Association"))
) & theme(figure_size=(12.5, 4.8), legend_position="bottom")
p.show()
