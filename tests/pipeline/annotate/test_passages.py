import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.lang.en import STOP_WORDS

from pipeline.annotate import passages as cutting
from pipeline.data.documents import MAX_PASSAGE

PIECES = ["Mill", "and", ".", ",", ")", "- ", " ", "\n", "\r", "\f", "\u2028", "\x85", "long " * 12, "x" * MAX_PASSAGE]
PROSE = (
    "In the spring of 1984 the painter Maria Tolland married Dr. Henrik Aldous Vance, the founder of Harbex Systems "
    "Corp. and of Penbury Packaging, at a small church in New South Wales, where her father had worked for 45 years."
)
ROWS = [
    "Maria Tolland joined Harbex Systems in the winter of 1950",
    "Henrik Vance left Penbury Packaging for Oslo in 1962",
    "Ines Calder opened the second Zennor works in Leeds",
]


def passages(text):
    return list(filter(None, cutting.passages(text, STOP_WORDS)))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_nothing_is_lost_and_no_passage_is_too_long(text):
    pieces = passages(text)
    assert "".join(pieces) == text
    assert max(map(len, pieces), default=0) <= MAX_PASSAGE


@pytest.mark.parametrize(
    "pieces",
    [
        ["The mill was sold\nto a rival."],
        ["After many years of losses the old mill was sold to Harbex\r\nSystems of Leeds."],
        ["After many years of losses the old mill was bought by Dr.\nTolland of Leeds."],
        ["Early life\n", "Tolland grew up in Leeds."],
        ["The mill was sold.\n", "Tolland left."],
        ["It makes:\n", "- rope\n", "- sails"],
        ["The mill\n", "\n", "was sold."],
        ["The painter Maria\nTolland was born in\nOslo in 1950."],
        ["When the mill closed, its last owner was already aged\n85. He died in Leeds."],
        ["- Harbex Systems, whose chairman is Maria\n  Tolland\n", "- Penbury Packaging\n", "Both make rope."],
        ["Products\n", "steel tubing\n", "brass wire\n", "The firm sells all of these in Norway and Sweden."],
        ["tolland joined harbex last week\n", "vance left for oslo\n", "ok thanks"],
        ["Board:\n", "Maria Tolland of Harbex Systems\n", "Henrik Vance of Penbury Packaging."],
        ["Maria Tolland: director of Harbex Systems\n", "Henrik Vance: director of Penbury Packaging."],
        [f"{ROWS[0]}\n", PROSE],
    ],
)
def test_wrapped_lines_are_joined_and_headings_and_items_are_not(pieces):
    assert passages("".join(pieces)) == pieces


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_prose_wrapped_at_any_width_is_one_passage(case):
    prose = case(PROSE.replace("Dr. ", "").replace(" Corp.", "") if case is not str else PROSE)
    assert [width for width in range(52, 121) if len(passages(textwrap.fill(prose, width))) > 1] == []


@pytest.mark.parametrize("marker", ["", "- ", "  * ", "•", "{}. ", "({}) ", "[{}] ", "{}\t", "| {} | ", "No{}    "])
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_rows_are_never_run_together(marker, case):
    rows = [case(f"{marker.format(number)}{row}\n") for number, row in enumerate(ROWS, 1)]
    assert passages("".join(rows)) == rows


def test_a_long_paragraph_is_cut_between_sentences():
    pieces = passages("The mill was sold to a rival. " * (MAX_PASSAGE // 10))
    assert len(pieces) > 2
    assert all(piece.rstrip().endswith("rival.") for piece in pieces)
