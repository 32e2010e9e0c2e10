"""Whole studies, as a user would write them, on public data that is not part of the project."""

from pathlib import Path

import pandas as pd
import pytest
from plotnine import aes, facet_wrap, ggplot, theme
from pytest import approx

import agreeplot as ap
from figures import assert_legible, render

REAL = Path(__file__).parents[2] / "shared" / "real"
pytestmark = pytest.mark.skipif(not REAL.exists(), reason="The public data sets are not at hand.")


def test_three_model_judges_are_ranked_against_a_fourth():
    names = ["query", "zero", "passage", "grade"]
    files = sorted((REAL / "llmjudge").glob("*.txt"))
    grades = pd.concat(pd.read_csv(f, sep=" ", names=names).assign(judge=f.stem) for f in files)
    roles = {"item": ["query", "passage"], "rater": "judge", "rating": "grade", "cluster": "query"}
    with pytest.raises(ap.AgreeplotError, match="missing="):
        ap.Ratings.from_long(grades, **roles, levels=range(4))

    judged = ap.Ratings.from_long(grades, **roles, levels=range(4), missing=[5, 10])
    ranks = ap.pairwise(judged, "kappa:quadratic", reference="RMITIR-GPT4o")
    tests = ap.compare(judged, "kappa:quadratic", reference="RMITIR-GPT4o")
    mapping = aes("rating_2", "rating_1", weight="count", cluster="query")
    plot = ggplot(judged.to_pairs("RMITIR-GPT4o"), mapping) + facet_wrap("rater_2")
    plot += [ap.geom_agreement(), ap.geom_measure("kappa:quadratic"), theme(figure_size=(9, 4))]

    figure = render(plot)
    assert_legible(figure)
    for ax, row in zip(figure.axes, ranks.itertuples(), strict=True):
        assert f"{row.estimate:.2f} ({row.lower:.2f}, {row.upper:.2f})" in ax.texts[0].get_text()
    by_judge = ranks.set_index("rater_2")["estimate"]
    gaps = by_judge[tests["rater_1"]].to_numpy() - by_judge[tests["rater_2"]].to_numpy()
    assert tests["difference"].tolist() == approx(gaps, abs=0.002)


@pytest.mark.parametrize("file", ["manual_coding.csv", "crowdcodings.csv"])
def test_sentiment_codes_get_alpha_and_their_disputes(file):
    codes = pd.read_csv(REAL / "ecosent" / file)
    ratings = ap.Ratings.from_long(codes, item="id", rating="value")
    (alpha,) = ap.measure(ratings, "alpha:interval")["estimate"]
    disputes = ap.disagreements(ratings)

    by_item = codes.groupby("id")["value"]
    paired = codes[by_item.transform("size") > 1].groupby("id")["value"]
    within = (paired.var() * paired.size()).sum() / paired.size().sum()
    assert alpha == approx(1 - within / paired.obj.var())
    assert set(disputes["id"]) == set(by_item.nunique().loc[lambda kinds: kinds > 1].index)
