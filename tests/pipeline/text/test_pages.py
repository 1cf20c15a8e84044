import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text.pages import join_pages

BODIES = ["The mill was sold to", "Harbex, whose owner was", "born in Oslo, for", "a sum that is not known."]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("The o\ufb03ce in Pen-\nbury was re-\nnamed.", "The office in Penbury was renamed."),
        ("Pen\xad\nbury and HAR-\nBEX", "Penbury and HARBEX"),
        ("Jean-\nPaul, 1914-\n18", "Jean-Paul, 1914-18"),
        ("a well-\nrun Oslo-\nbased firm", "a well-run Oslo-based firm"),
        ("Its co-\nowner met a co-owner.", "Its co-owner met a co-owner."),
        ("pre-\nand post-war", "pre- and post-war"),
        ("It was -\nthey say - sold.", "It was -\nthey say - sold."),
    ],
)
def test_words_are_whole(page, text):
    assert join_pages([page]) == text


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["{body}\n{n}", "- {n} -\n{body}", "{body}\nPage {n} of 900\nPrivate", "{body}\nHarbex | {n}"]),
    st.integers(1, 800),
    st.integers(2, len(BODIES)),
)
def test_no_page_number_lands_in_a_sentence(layout, first, count):
    pages = [layout.format(body=body, n=number) for number, body in enumerate(BODIES[:count], first)]
    assert join_pages(pages) == "\n".join(BODIES[:count])


def test_running_heads_go_from_all_but_the_first_page():
    assert join_pages([f"Harbex in 1990\n{body}" for body in BODIES]) == "\n".join(["Harbex in 1990", *BODIES])
    heads = "Origins 11", "12 The sale", "The buyer 13", "14 The price"
    assert join_pages(list(map("{}\n{}".format, heads, BODIES, strict=True))) == "\n".join([heads[0], *BODIES])


def test_numbers_of_the_text_stay():
    pages = ["Its staff numbered\n40", "It grew in 1990.", "It grew in 1991.", "It closed in\n1995"]
    assert join_pages(pages) == "\n".join(pages)
