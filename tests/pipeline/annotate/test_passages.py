import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.annotate.passages import passages
from pipeline.data.documents import MAX_PASSAGE

PIECES = ["Mill", "and", ".", ",", ")", "- ", " ", "\n", "\r", "\f", "\u2028", "\x85", "long " * 12, "x" * MAX_PASSAGE]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_nothing_is_lost_and_no_passage_is_too_long(text):
    pieces = list(passages(text))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= MAX_PASSAGE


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
    ],
)
def test_wrapped_lines_are_joined_and_headings_and_items_are_not(pieces):
    assert list(filter(None, passages("".join(pieces)))) == pieces


def test_a_long_paragraph_is_cut_between_sentences():
    pieces = list(filter(None, passages("The mill was sold to a rival. " * (MAX_PASSAGE // 10))))
    assert len(pieces) > 2
    assert all(piece.rstrip().endswith("rival.") for piece in pieces)
