import datetime
import io
import zipfile

import openpyxl
import pytest

from kb.errors import IrmieError
from pipeline.text.corpus import read_corpus

HEADER = ["head", "relation", "tail"]


@pytest.fixture
def workbook(write):
    """`edits` are made to the XML, to give what other programs write."""

    def workbook(rows, merged=(), formats={}, edits={}):  # noqa: B006
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell, style in formats.items():
            book.active[cell].number_format = style
        book.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(edited := io.BytesIO(), "w") as new:
            for name in old.namelist():
                xml = old.read(name).decode()
                for before, after in edits.items():
                    xml = xml.replace(before, after)
                new.writestr(name, xml)
        return write("kb.xlsx", edited.getvalue())

    return workbook


def test_a_merged_cell_counts_in_each_of_its_rows_and_no_further(workbook, triples):
    rows = [["Staff"], HEADER, ["Ida", "runs", "Bolt"], [None, None, "Tone"], [None, "born_in", "Perth"]]
    merged = ["A1:C1", "A3:A5", "B3:B4"]
    facts = {("Ida", "runs", "Bolt"), ("Ida", "runs", "Tone"), ("Ida", "born_in", "Perth")}
    assert triples(workbook(rows, merged)) == facts
    with pytest.raises(IrmieError, match="line 6: the row has no head"):
        triples(workbook([*rows, [None, "runs", "Vale"]], merged))


@pytest.mark.parametrize("edits", [{}, {"<v></v>": "<v>0</v>"}], ids=["no result", "zero"])
def test_a_formula_that_was_never_calculated_is_reported(workbook, triples, edits):
    with pytest.raises(IrmieError, match=r"line 3: the head .* formula whose result is not stored"):
        triples(workbook([HEADER, ["Ida", "runs", "Bolt"], ["=A2", "=B2", "=C2"]], edits=edits))
    assert len(triples(workbook([[*HEADER, "count"], ["Ida", "runs", "Bolt", "=1+1"]], edits=edits))) == 1
    skipped, document = read_corpus(workbook([["text"], ["=A3"], ["Ida left."]], edits=edits))
    assert (skipped.source, "formula" in skipped.cause, document.text) == ("kb.xlsx:2", True, "Ida left.")


def test_a_calculated_formula_is_its_result(workbook, triples):
    calculated = {
        'fullCalcOnLoad="1"': "",
        "<f>1-1</f><v></v>": "<f>1-1</f><v>0</v>",
        '<c r="A3">': '<c r="A3" t="str">',
    }
    assert triples(workbook([HEADER, ["Ida", "owes", "=1-1"], ['=""']], edits=calculated)) == {("Ida", "owes", "0")}


def test_escaped_characters_are_restored(workbook):
    (document,) = read_corpus(workbook([["text"], ["One._x000D_\nTwo_x0009_a_x005F_x000D_b"]]))
    assert document.text == "One.\r\nTwo\ta_x000D_b"


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (datetime.date(1931, 5, 4), "d mmmm yyyy", "1931-05-04"),
        (datetime.date(1931, 5, 1), "[$-de-DE]mmm-yy", "1931-05"),
        (datetime.date(1931, 1, 1), "yyyy", "1931"),
        (datetime.datetime(1931, 5, 4, 9, 30), "yyyy-mm-dd hh:mm", "1931-05-04T09:30:00"),
        (0.07, "0%", "7%"),
        (7, '0"%"', "7"),
        (0.1 + 0.7, "General", "0.8"),
        (0.00001, "General", "0.00001"),
        (2.5e9, '"$"#,##0', "2500000000"),
    ],
)
def test_a_value_is_as_precise_as_it_is_shown(workbook, triples, value, style, text):
    assert triples(workbook([HEADER, ["a", "is", value]], formats={"C2": style})) == {("a", "is", text)}
