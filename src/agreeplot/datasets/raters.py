"""Two raters' tables, from the paper on the agreement chart."""

import pandas as pd

from agreeplot.datasets.tidy import tidy

_AS_PRINTED = "Counts as printed in Bangdiwala SI, Shankar V (2013) BMC Med Res Methodol 13:97"


def multiple_sclerosis() -> pd.DataFrame:
    """Two neurologists' diagnoses of 149 patients in Winnipeg and 69 in New Orleans.

    Columns: ``patients``; ``new_orleans`` and ``winnipeg``, the neurologists; ``count``.
    From Westlund and Kurland (1953).
    """
    levels = ["Certain", "Probable", "Possible", "Doubtful"]
    winnipeg = [[38, 5, 0, 1], [33, 11, 3, 0], [10, 14, 5, 6], [3, 7, 3, 10]]
    new_orleans = [[5, 3, 0, 0], [3, 11, 4, 0], [2, 13, 3, 4], [1, 2, 4, 14]]
    return tidy(
        ["patients", "new_orleans", "winnipeg"],
        {"Winnipeg": (levels, winnipeg), "New Orleans": (levels, new_orleans)},
        f"Westlund KB, Kurland LT (1953) Am J Hyg 57:380-396. {_AS_PRINTED}, Table 1.",
    )


def cause_of_death() -> pd.DataFrame:
    """Whether 423 deaths were from cardiovascular disease (CVD), by two methods.

    Columns: ``age``, where elderly is 65 or over; ``expert_panel``; ``nosologist``; ``count``.
    From the Lipid Research Clinics (LRC) mortality follow-up study, Bangdiwala et al. (1989).
    """
    levels = ["CVD", "Non-CVD"]
    return tidy(
        ["age", "expert_panel", "nosologist"],
        {"Elderly": (levels, [[172, 11], [35, 50]]), "Non-elderly": (levels, [[122, 10], [5, 18]])},
        f"Bangdiwala SI et al. (1989) Am J Public Health 79:832-835. {_AS_PRINTED}, Table 2.",
    )


def mammography() -> pd.DataFrame:
    """One radiologist's two readings of 375 mammograms, on each of four scales of density.

    Columns: ``scale``; ``first_reading``; ``second_reading``; ``count``. Each scale has its own
    levels, so pass ``levels="free"``. From Garrido-Estepa et al. (2010).
    """
    wolfe = [[12, 9, 0, 0], [4, 139, 13, 5], [0, 7, 101, 14], [0, 2, 13, 56]]
    tabar = [[12, 9, 0, 0], [4, 170, 16, 8], [0, 4, 114, 6], [0, 8, 9, 15]]
    bi_rads = [[147, 13, 0, 0], [14, 101, 10, 0], [0, 14, 48, 6], [0, 0, 3, 19]]
    boyd = [
        [6, 4, 0, 0, 0, 0],
        [4, 56, 11, 0, 0, 0],
        [0, 16, 50, 13, 0, 0],
        [0, 0, 14, 102, 9, 0],
        [0, 0, 0, 14, 48, 6],
        [0, 0, 0, 0, 3, 19],
    ]
    return tidy(
        ["scale", "first_reading", "second_reading"],
        {
            "Wolfe": (["N1", "P1", "P2", "DY"], wolfe),
            "Tabár": (["II", "III", "IV", "V"], tabar),
            "BI-RADS": (["AEF", "SFD", "HD", "ED"], bi_rads),
            "Boyd": (["A", "B", "C", "D", "E", "F"], boyd),
        },
        f"Garrido-Estepa M et al. (2010) BMC Cancer 10:485. {_AS_PRINTED}, Table 3.",
    )
