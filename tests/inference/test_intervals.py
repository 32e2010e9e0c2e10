import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from pytest import approx
from scipy import stats

import agreeplot as ap
from benchmarks import interval_coverage
from reference import PUBLISHED
from samples import counts_of, of_table, one, rows_of, study, tables

VISION = PUBLISHED["vision_men"]["counts"]


@pytest.mark.parametrize(("table", "kappa"), [([[7, 0], [3, 0]], 0), ([[5, 0], [0, 5]], 1)])
def test_degenerate_tables_get_an_interval_of_real_width(table, kappa):
    result = of_table(table)
    assert result.estimate == kappa
    assert result.upper - result.lower > 0.3
    assert "no width" in of_table(table, interval="wald").note


@pytest.mark.parametrize("interval", ["auto", "wald", "bootstrap"])
def test_no_limit_passes_the_bound(interval):
    result = of_table([[8, 2], [1, 9]], interval=interval)
    assert (result.estimate, result.se) == approx((0.7, 0.158887), abs=1e-6)
    assert result.lower < 0.7 < result.upper <= 1


@pytest.mark.parametrize(("measure", "least"), [("kappa", -1), ("kappa:quadratic", -1), ("b", 0)])
@given(tables())
def test_the_default_interval_holds_the_estimate_within_bounds(measure, least, table):
    result = of_table(table, measure)
    assume(not np.isnan(result.estimate))
    assert least - 1e-12 <= result.lower <= result.estimate <= result.upper <= 1 + 1e-12
    assert result.lower < result.upper


def test_weights_that_take_kappa_below_minus_one_keep_an_interval():
    weights = [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
    result = of_table([[0, 5, 0], [5, 0, 0], [0, 0, 40]], weights=weights)
    assert result.lower < result.estimate == approx(-9)
    assert result.estimate < result.upper


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_agree_in_a_large_sample(interval, level):
    wald, other = (of_table(VISION, interval=i, confidence_level=level) for i in ("wald", interval))
    assert wald.upper - wald.estimate == approx(stats.norm.ppf(0.5 + level / 2) * wald.se)
    assert (other.lower, other.upper) == approx((wald.lower, wald.upper), abs=0.2 * wald.se)


def test_the_default_interval_covers_where_wald_fails():
    results = interval_coverage.simulate(sizes=[20], n_samples=1000).set_index("interval")
    assert results.loc["wald", "coverage"].min() < 0.6
    assert results.loc["auto", "coverage"].min() >= 0.9 - 2 * np.sqrt(0.9 * 0.1 / 1000)


def test_no_interval_still_has_a_standard_error():
    result = of_table(VISION, interval=None)
    assert np.isnan([result.lower, result.upper]).all()
    assert result.se == of_table(VISION).se


def test_resampling_repeats_and_follows_the_seed():
    def limits(**options):
        return of_table(VISION, interval="bootstrap", n_resamples=200, **options)[4:6]

    assert limits() == limits()
    assert limits(rng=1) == limits(rng=np.random.default_rng(1)) != limits(rng=2)


def test_a_stratums_resamples_do_not_depend_on_its_company():
    frame, options = study(), {"interval": "bootstrap", "n_resamples": 200}
    together = ap.measure(
        ap.Ratings.from_wide(frame, ["a", "b"], by="site"), ["b", "kappa"], **options
    )
    alone = one(ap.Ratings.from_wide(frame[frame["site"] == "Site 03"], ["a", "b"]), **options)
    assert together[["lower", "upper"]].iloc[-1].tolist() == [alone.lower, alone.upper]


def test_the_bootstrap_takes_a_trillion_items():
    result = of_table(np.multiply(VISION, 10**9), interval="bootstrap")
    assert result.upper - result.lower == approx(2 * 1.96 * result.se, rel=0.1)


def test_results_say_what_weakens_them():
    assert "fractional" in of_table([[0.4, 0.1], [0.1, 0.4]]).note
    assert "resamples had no estimate" in of_table([[9, 0], [0, 1]], interval="bootstrap").note


@pytest.mark.parametrize(
    "options",
    [
        {"interval": "exact"},
        {"confidence_level": 95},
        {"n_resamples": 0},
        {"n_resamples": 10**9},
        {"rng": "x"},
    ],
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(ap.AgreeplotError, match=f"{next(iter(options))}="):
        of_table(VISION, **options)


class TestClusters:
    def clustered(self, frame, **options):
        return one(ap.Ratings.from_wide(frame, ["a", "b"], cluster="patient"), **options)

    def test_the_standard_error_is_the_jackknifes(self):
        frame = study(n=200)
        patients = frame["patient"].unique()
        rest = [ap.Ratings.from_wide(frame[frame["patient"] != p], ["a", "b"]) for p in patients]
        estimates = np.array([one(ratings).estimate for ratings in rest])
        sizes = frame["patient"].value_counts()
        result = self.clustered(frame, interval="wald")
        assert result.se == approx(np.sqrt((len(patients) - 1) * estimates.var()))
        t = stats.t.ppf(0.975, sizes.sum() ** 2 / (sizes**2).sum() - 1)
        assert result.upper == approx(result.estimate + t * result.se)

    @pytest.mark.parametrize("interval", ["auto", "wald", "bootstrap"])
    def test_copies_of_an_item_add_no_precision(self, interval):
        items = rows_of(counts_of([[40, 10], [12, 38]])).rename_axis("patient").reset_index()
        copied = self.clustered(pd.concat([items] * 9), interval=interval)
        single = one(ap.Ratings.from_wide(items, ["a", "b"]), interval=interval)
        assert copied.upper - copied.lower == approx(single.upper - single.lower, rel=0.1)

    def test_flawless_clusters_still_get_an_interval(self):
        result = self.clustered(study(n=60).assign(b=lambda frame: frame["a"]))
        assert result.lower < 0.95 < result.upper == 1

    def test_one_cluster_gives_no_interval(self):
        result = self.clustered(study().assign(patient=1))
        assert np.isnan([result.se, result.lower, result.upper]).all()
        assert "one cluster" in result.note

    def test_an_estimate_that_rests_on_one_cluster_has_no_standard_error(self):
        frame = pd.DataFrame({"a": np.arange(100) < 5, "b": np.arange(100) < 4})
        result = self.clustered(frame.assign(patient=np.arange(100) // 10))
        assert np.isnan(result.se)
        assert "one cluster" in result.note


@given(tables())
def test_unused_levels_do_not_change_kappas_interval(table):
    assume(np.count_nonzero(table.sum(0) + table.sum(1)) > 1)
    plain, padded = (of_table(t, "kappa:quadratic") for t in (table, np.pad(table, (3, 40))))
    assert padded[2:6] == approx(plain[2:6], abs=1e-9)


@given(tables())
def test_swapped_raters_get_the_same_bootstrap(table):
    first, second = (of_table(t, interval="bootstrap", n_resamples=50) for t in (table, table.T))
    assert first[2:6] == approx(second[2:6], nan_ok=True)
