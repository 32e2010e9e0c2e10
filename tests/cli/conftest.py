import numpy as np
import pandas as pd
import pytest

import agreeplot as ap
from saved import workbook


@pytest.fixture(scope="session")
def judges():
    """Simulated grades from a human and two judges, of whom the first is the better."""
    rng = np.random.default_rng(0)
    human = rng.integers(0, 4, 120)
    noisy = [np.where(rng.random(120) < p, human, rng.integers(0, 4, 120)) for p in (0.8, 0.5)]
    keys = {"id": np.arange(120), "prompt": np.arange(120) // 4}
    return pd.DataFrame({**keys, "human": human, "j1": noisy[0], "j2": noisy[1]})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, judges):
    """A working folder with the files that the tests, the help and the docs name."""
    monkeypatch.chdir(tmp_path)
    reads = ap.datasets.multiple_sclerosis()
    names = {"patients": "site", "winnipeg": "first", "new_orleans": "second", "count": "n"}
    scale = {"Certain": "high", "Probable": "mid", "Possible": "low", "Doubtful": "low"}
    reads.to_csv("sclerosis.csv", index=False)
    reads = reads.astype(object).replace(scale).rename(columns=names)
    reads.to_csv("reads.csv", index=False)
    (tmp_path / "reads.xlsx").write_bytes(workbook(data=[list(reads), *reads.to_numpy()]).read())
    judges.to_csv("judges.csv", index=False)
    judges.to_parquet("judges.parquet")
    labels = judges.melt(["id", "prompt"], var_name="coder", value_name="label")
    labels.to_json("labels.jsonl", orient="records", lines=True)
    ap.datasets.hair_eye().rename(columns={"count": "n"}).to_csv("people.csv", index=False)
    ap.datasets.berkeley().to_csv("berkeley.csv", index=False)
    results = ap.datasets.simulated_round().query("analyte < 'Cr'")
    results.rename(columns={"sample_a": "a", "sample_b": "b"}).to_csv("round.csv", index=False)
    (tmp_path / "table.csv").write_text(",no,yes,Total\nno,8,2,10\nyes,1,9,10\nTotal,9,11,20\n")
    return tmp_path
