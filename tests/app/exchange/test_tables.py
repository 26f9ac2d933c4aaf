import csv
import json
import subprocess
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundalike.app.exchange.formats import grids
from soundalike.app.exchange.formats.files import AmbiguousEncodingError, named_encoding
from soundalike.app.exchange.tables import read_table, write_table
from soundalike.stimuli.errors import InputError

CLEAN = "speaker,speaker_set,d_oo\n007,口音,0.25\nNA,标准,4\n"
EXPECTED = [["007", "口音", 0.25], ["NA", "标准", 4.0]]
AWKWARD = ["中文，“引号”", 'a & b + 5% "c"', "two\nlines", "🎧👩‍🔬", "a;b\tc", "007"]
FORMULAS = ["=1+1", "+8613800000000", "-2+3", "@SUM(A1)", "'=quoted", "- a list"]


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **options)


ORDINARY = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Chinese Excel": CLEAN.replace("\n", "\r\n").encode("gb18030"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "header as words": CLEAN.replace("speaker,speaker_set", "SPEAKER ,Speaker Set"),
    "spaces": CLEAN.replace(",", " , "),
    "title and empty rows": "Distances, by speaker\nExported,2025\n\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "numbers respelled": CLEAN.replace("0.25", "2.5E-01").replace("4", "４.0"),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_gives_the_clean_files_result(tmp_path, form):
    table = read(tmp_path, ORDINARY[form], required=["speaker", "speaker_set"], numbers=["d_oo"])
    assert list(table.columns) == ["speaker", "speaker_set", "d_oo"]
    assert table.to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("form", ["title and empty rows", "separator line", "semicolons and decimal commas"])
def test_the_header_is_found_with_no_names_to_expect(tmp_path, form):
    assert list(read(tmp_path, ORDINARY[form]).columns) == ["speaker", "speaker_set", "d_oo"]


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("Data")
    for row in (["Distances"], [], ["Speaker", "speaker_set", "d_oo"], *EXPECTED, [12.0, None, None]):
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    table = read_table(tmp_path / "table.xlsx", required=["speaker"], numbers=["d_oo"])
    assert table.to_numpy().tolist()[:2] == EXPECTED
    assert table.at[6, "speaker"] == "12"
    book.copy_worksheet(sheet)
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(InputError, match="any of the sheets Data, Data Copy"):
        read_table(tmp_path / "table.xlsx", required=["speaker"])


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    assert read(tmp_path, 'Title\n\na,b\n1,"x\ny"\n\n2,z\n').index.tolist() == [4, 6]


def test_row_labels_from_r_keep_the_columns_in_place(tmp_path):
    assert read(tmp_path, '"","a","b"\n"1",5,6\n').loc[2, ["a", "b"]].tolist() == ["5", "6"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("speeker,b\n1,2\n", "no column speaker. If it is speeker"),
        ("speaker,Speaker,speaker\n1,2,3\n", "more than one column is named speaker"),
        ("speaker,Speaker\n1,2\n", "more than one column is named speaker"),
        ("speaker,b\n1,2\n1,hello, world\n", "row 3: column 3 has a value but no name"),
        ("speaker,b\n" + "1,2\n" * 60 + "1,a,b,c\n", "row 62: more cells than the header"),
        ('speaker,b\n1,2\n1,"open\n2,3\n', "row 3: a double quote is never closed"),
        (b"PK\x03\x04 cut short", "cannot be read as an Excel workbook"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("speaker" + ",x" * 20_000, "limit of 16,384 columns"),
    ],
    ids=range(10),
)
def test_a_broken_file_gets_a_message_that_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, required=["speaker"])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(grids.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(tmp_path / "huge.csv")


@given(st.binary(max_size=40) | st.text('a1,;\t"\n\r \0', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content):
    try:
        table = read(tmp_path_factory.getbasetemp(), content)
    except InputError as error:
        table = str(error)
    assert "table.csv" in table if isinstance(table, str) else table.columns.is_unique


def test_awkward_text_survives_in_pandas_and_r(tmp_path, rscript):
    path = tmp_path / "out.csv"
    write_table(pd.DataFrame({"text": AWKWARD, "n": -1.5}), path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(path, dtype={"text": str}).to_dict("list") == {"text": AWKWARD, "n": [-1.5] * 6}
    script = "cat(jsonlite::toJSON(read.csv(commandArgs(TRUE))$text))"
    done = subprocess.run([rscript, "-e", script, path], capture_output=True, env={"LANG": "C.UTF-8"})
    assert json.loads(done.stdout) == AWKWARD


def test_a_formula_stays_text_and_reads_back(tmp_path):
    path = tmp_path / "out.csv"
    write_table(pd.DataFrame({"=name": FORMULAS, "n": range(6)}), path)
    cells = [row[0] for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines())]
    assert all(cell.startswith("'") for cell in cells)
    assert read_table(path)["=name"].tolist() == FORMULAS


def test_values_are_written_plainly(tmp_path):
    columns = {"a": [4.0, np.nan], "b": [True, False], "c": pd.array([None, 3]), "d": [0.1 + 0.2, -1e-9]}
    write_table(
        pd.DataFrame(columns | {"e": [None, True], "f": pd.Categorical(["x", None])}), tmp_path / "t.csv"
    )
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[1:] == ["4,TRUE,,0.30000000000000004,,x", ",FALSE,3,-1e-09,TRUE,"]


@given(st.lists(st.text("=+-@' ,;|\"\n\t1.eé中", max_size=6), min_size=1))
def test_any_text_reads_back_but_for_its_outer_spaces(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_table(pd.DataFrame({"n": range(len(texts)), "text": texts}), path)
    expected = [unicodedata.normalize("NFC", text.strip()) for text in texts]
    assert read_table(path, required=["n", "text"])["text"].tolist() == expected


def test_a_failed_write_leaves_the_old_table(tmp_path):
    class Unprintable:
        def __str__(self):
            raise OSError("disk full")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        write_table(pd.DataFrame({"a": [Unprintable()]}), tmp_path / "out.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_truth_values_are_logical_in_r_and_pandas(tmp_path, rscript):
    path = tmp_path / "out.csv"
    write_table(pd.DataFrame({"n": [1, 2, 3], "included": [True, False, True]}), path)
    assert pd.read_csv(path)["included"].dtype == bool
    code = "cat(sum(read.csv(commandArgs(TRUE), fileEncoding = 'UTF-8-BOM')$included == TRUE))"
    assert subprocess.check_output([rscript, "-e", code, path], text=True) == "2"


@pytest.mark.parametrize(("name", "encoding"), [("Müller", "windows-1252"), ("黃劉", "gb18030")])
def test_a_file_that_reads_two_ways_shows_both_until_its_encoding_is_named(tmp_path, name, encoding):
    content = f"speaker,n\n{name},1\n".encode(encoding)
    with pytest.raises(AmbiguousEncodingError, match=f"--encoding {encoding} +{name},1") as caught:
        read(tmp_path, content)
    assert len(set(caught.value.samples.values())) == 2
    with named_encoding(encoding):
        assert read(tmp_path, content)["speaker"].tolist() == [name]
        assert read(tmp_path, f"speaker,n\n{name},1\n")["speaker"].tolist() == [name]


def test_a_file_that_reads_only_as_western_needs_no_name(tmp_path):
    assert read(tmp_path, "speaker,n\nJosé,1\n".encode("windows-1252"))["speaker"].tolist() == ["José"]


def test_thousands_of_empty_columns_are_not_filled_up(tmp_path):
    rows = "1,2\n" * 10_000
    assert read(tmp_path, "a,b" + "," * 16_000 + "\n" + rows).shape == (10_000, 2)
    with pytest.raises(InputError, match="16,002 columns"):
        read(tmp_path, "a" + "," * 16_001 + "b\n" + rows)


def test_a_small_workbook_that_swells_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in range(1, 1000):
        book.active.cell(row, 16_000, "x")
    book.save(tmp_path / "gaps.xlsx")
    with pytest.raises(InputError, match="cells for a workbook of its size"):
        read_table(tmp_path / "gaps.xlsx")
    with zipfile.ZipFile(tmp_path / "gaps.xlsx", "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings2.xml", "<si><t>x</t></si>" * 1_000_000)
    with pytest.raises(InputError, match="unpacks to 17 MB"):
        read_table(tmp_path / "gaps.xlsx")


def test_a_workbook_wider_than_excel_allows_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.cell(1, 17_000, "x")
    book.save(tmp_path / "wide.xlsx")
    with pytest.raises(InputError, match="limit of 16,384 columns"):
        read_table(tmp_path / "wide.xlsx")
