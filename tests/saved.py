"""Files for tests to read, and a way to run the command on them."""

import io
import json
import shlex
from pathlib import Path

import pandas as pd
import xlsxwriter
from click.testing import CliRunner

import agreeplot as ap
from agreeplot.cli import main

REAL = Path(__file__).parents[2] / "shared/real"


def read_text(text, **options):
    return ap.read(io.BytesIO(text.encode()), **options)


def workbook(edit=None, at=(0, 0), **sheets):
    """An Excel file with each sheet's rows. ``edit`` may then change the last sheet."""
    stream = io.BytesIO()
    options = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(stream, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(at[0] + index, at[1], row)
        if edit:
            edit(sheet)
    stream.seek(0)
    return stream


def run(line, status=0, **options):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def results(line, **options):
    return pd.DataFrame(json.loads(run(f"{line} --format json", **options).stdout))


def refusal(line, **options):
    result = run(line, status=2, **options)
    assert not result.stdout
    return result.stderr
