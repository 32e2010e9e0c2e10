"""Classic two-way tables."""

import pandas as pd

from agreeplot.datasets.tidy import tidy


def hair_eye() -> pd.DataFrame:
    """The colouring of 592 students, from Snee (1974). Columns: ``eye``, ``hair``, ``count``."""
    counts = [[68, 119, 26, 7], [20, 84, 17, 94], [15, 54, 14, 10], [5, 29, 14, 16]]
    return tidy(
        ["eye", "hair"],
        {"": (["Brown", "Blue", "Hazel", "Green"], counts)},
        "Snee RD (1974) The American Statistician 28:9-12. Counts as in R's HairEyeColor.",
        column_levels=["Black", "Brown", "Red", "Blond"],
    )


def vision() -> pd.DataFrame:
    """Unaided distance vision, graded from 1 (best) to 4, of 7,477 women and 3,242 men.

    Columns: ``sex``, ``right_eye``, ``left_eye``, ``count``. From Stuart (1953), on workers aged
    30 to 39 in British ordnance factories.
    """
    women = [[1520, 266, 124, 66], [234, 1512, 432, 78], [117, 362, 1772, 205], [36, 82, 179, 492]]
    men = [[821, 112, 85, 35], [116, 494, 145, 27], [72, 151, 583, 87], [43, 34, 106, 331]]
    return tidy(
        ["sex", "right_eye", "left_eye"],
        {"Women": (range(1, 5), women), "Men": (range(1, 5), men)},
        "Stuart A (1953) Biometrika 40:105-110; Kendall MG, Stuart A (1961) The Advanced Theory "
        "of Statistics, vol. 2. Counts as in R vcd's VisualAcuity.",
    )


def draft_lottery() -> pd.DataFrame:
    """The 366 birthdays of the 1970 US draft lottery, by month and by third of the draw.

    Columns: ``month``; ``risk``, where High is the first 122 drawn; ``count``.
    From Fienberg (1971).
    """
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    high = [9, 7, 5, 8, 9, 11, 12, 13, 10, 9, 12, 17]
    medium = [12, 12, 10, 8, 7, 7, 7, 7, 15, 15, 12, 10]
    low = [10, 10, 16, 14, 15, 12, 12, 11, 5, 7, 6, 4]
    return tidy(
        ["month", "risk"],
        {"": (months, list(zip(high, medium, low, strict=True)))},
        "Fienberg SE (1971) Science 171:255-261. Counts as in R vcdExtra's Draft1970table.",
        column_levels=["High", "Med", "Low"],
    )


def sexual_fun() -> pd.DataFrame:
    """How often each partner in 91 married couples finds sex fun.

    Columns: ``husband``, ``wife``, ``count``. From Hout, Duncan and Sobel (1987).
    """
    levels = ["Never fun", "Fairly often", "Very often", "Almost always"]
    return tidy(
        ["husband", "wife"],
        {"": (levels, [[7, 7, 2, 3], [2, 8, 3, 7], [1, 5, 4, 9], [2, 8, 9, 14]])},
        "Hout M, Duncan OD, Sobel ME (1987) Sociological Methodology 17:145-184. Counts as in R "
        "vcd's SexualFun.",
    )


def berkeley() -> pd.DataFrame:
    """The 4,526 applicants to Berkeley's six largest graduate departments in 1973.

    Columns: ``department``, ``gender``, ``admit``, ``count``. From Bickel et al. (1975).
    """
    departments = {
        "A": [[512, 313], [89, 19]],
        "B": [[353, 207], [17, 8]],
        "C": [[120, 205], [202, 391]],
        "D": [[138, 279], [131, 244]],
        "E": [[53, 138], [94, 299]],
        "F": [[22, 351], [24, 317]],
    }
    return tidy(
        ["department", "gender", "admit"],
        {name: (["Male", "Female"], counts) for name, counts in departments.items()},
        "Bickel PJ, Hammel EA, O'Connell JW (1975) Science 187:398-404. Counts as in R's "
        "UCBAdmissions.",
        column_levels=["Admitted", "Rejected"],
    )
