"""Typed cross-tables. Totals are never a category."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import agreeplot as ap
from saved import read_text, workbook

COUNTS = {"no": {"no": 1200, "yes": 0}, "yes": {"no": 3, "yes": 9}}

FORMS = {
    "plain": ",no,yes\nno,1200,3\nyes,0,9",
    "blank for zero": ",no,yes\nno,1200,3\nyes,,9",
    "dash for zero": ",no,yes\nno,1200,3\nyes,-,9",
    "thousands comma": ',no,yes\nno,"1,200",3\nyes,0,9',
    "thousands point": ";no;yes\nno;1.200;3\nyes;0;9",
    "title and note": "Table 2\nYear,2024\n\n,no,yes\nno,1200,3\nyes,0,9\nMade up",
    "totals": ",no,yes,Total\nno,1200,3,1203\nyes,0,9,9\nTOTAL,1200,12,1212",
    "no grand total": ",no,yes,Row total\nno,1200,3,1203\nyes,0,9,9\nColumn total,1200,12,",
    "unlabelled totals": ",no,yes,\nno,1200,3,1203\nyes,0,9,9\n,1200,12,1212",
    "totals first": ",All,no,yes\nAll,1212,1200,12\nno,1203,1200,3\nyes,9,0,9",
    "outer titles": ",,B,,Total\n,,no,yes,\nA,no,1200,3,1203\n,yes,0,9,9\nTotal,,1200,12,1212",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    assert read_text(FORMS[form], table=True).to_dict() == COUNTS


@pytest.mark.parametrize("text", [FORMS["outer titles"], "A \\ B" + FORMS["plain"]])
def test_the_raters_are_named(text):
    assert ap.Ratings.from_table(read_text(text, table=True)).raters == ("A", "B")


def test_numbers_as_labels_in_a_sheet():
    book = workbook(at=(2, 1), data=[[None, 1, 2, 5], [1, 4, 1, 0], [2, 0, 3, 1], [5, 0, 0, 2]])
    assert ap.Ratings.from_table(ap.read(book, table=True)).levels == (1, 2, 5)


def test_a_level_may_be_called_total():
    text = ",open,partial,total\nopen,9,1,0\npartial,2,7,1\ntotal,0,1,5"
    assert ap.Ratings.from_table(read_text(text, table=True)).levels == ("open", "partial", "total")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",no,yes,Total\nno,1200,3,1203\nyes,0,9,9\nTotal,120,12,1212", "does not add up at 'no'"),
        (",no,yes\nno,1200,3\nyes,0,9\nTotal,1200,12\n%,99,1", "row '%' holds no count"),
        (",no,yes,Remarks\nno,1200,3,checked\nyes,0,9,", "column 'Remarks' holds no count"),
    ],
)
def test_what_is_left_out_or_wrong_is_reported(text, message):
    with pytest.warns(ap.AgreeplotWarning, match=message):
        assert read_text(text, table=True).to_dict() == COUNTS


@pytest.mark.parametrize("rows", ["Razem,9,11\nno,8,2\nyes,1,9", "no,8,2\nyes,1,9\nTotal,10,12"])
def test_doubtful_totals_are_left_to_the_rules_for_ratings(rows):
    table = read_text(f",no,yes\n{rows}", table=True)
    with pytest.raises(ap.AgreeplotError, match="looks like totals"):
        ap.Ratings.from_table(table)
    assert ap.measure(ap.Ratings.from_table(table, levels=["no", "yes"]))["n"][0] == 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8,2,1\n1,9,0\n0,1,7", "labels on two sides"),
        (",no,yes\nno,8 (40%),2\nyes,1,9", r"'8 \(40%\)' in row 'no' and column 'no'"),
        (",no,yes\nno,8,2\n,1,9", "counts but no label"),
        ("no,yes,A\n8,2,no\n1,9,yes", "labels come after"),
        ("a,b,c\nx,y,x\ny,y,x", "no counts"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ap.AgreeplotError, match=message):
        read_text(text, table=True)


@given(arrays(int, st.tuples(st.integers(2, 5), st.integers(2, 5)), elements=st.integers(1, 2000)))
def test_a_table_with_margins_reads_as_its_counts(counts):
    table = pd.DataFrame(counts).rename(index="r{}".format, columns="c{}".format)
    table["Total"] = table.sum(axis=1)
    table.loc["Total"] = table.sum()
    np.testing.assert_array_equal(read_text(table.to_csv(), table=True), counts)
