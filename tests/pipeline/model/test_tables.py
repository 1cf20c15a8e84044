import json

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.job.settings import EXAMPLE
from pipeline.model.contexts import text_after, text_before
from pipeline.model.tables import _found_aliases


def test_a_context_is_cut_at_a_word():
    text = "One two three. HERE. Four five six."
    assert [text_before(text, 15, width) for width in (10, 11, 99)] == ["three. ", "two three. ", "One two three. "]
    assert [text_after(text, 20, width) for width in (9, 10, 99)] == [" Four", " Four five", " Four five six."]
    assert text_before("一二三四五", 4, 2) == "三四"


@settings(derandomize=True, deadline=None)
@given(st.text("ab \n", max_size=30), st.integers(0, 30), st.integers(1, 9))
def test_a_context_adjoins_its_place_and_keeps_to_its_width(text, place, width):
    place = min(place, len(text))
    before, after = text_before(text, place, width), text_after(text, place, width)
    assert text[:place].endswith(before)
    assert text[place:].startswith(after)
    assert max(len(before), len(after)) <= width


def test_each_stored_sentence_has_its_context(example_run, query):
    documents = {row["id"]: row for row in map(json.loads, (EXAMPLE / "corpus.jsonl").read_text().splitlines())}
    columns = "document, title, before || text || after, length(before || after)"
    rows = query(example_run[0], f"SELECT {columns} FROM sentences LEFT JOIN contexts ON sentence_id = id")
    assert all(piece in documents[id_]["text"] for id_, _, piece, _ in rows)
    assert all(title == documents[id_].get("title", "") for id_, title, _, _ in rows)
    assert 0 < max(row[3] for row in rows) <= 600


def test_other_spellings_in_the_text_become_aliases():
    entities = pd.DataFrame({"id": ["f1", "new:ann", "new:bo", "new:cy"], "aliases": ["Acme Co|ACME", "", None, "Si"]})
    assert _found_aliases(entities).to_numpy().tolist() == [["f1", "Acme Co"], ["f1", "ACME"], ["new:cy", "Si"]]
    assert _found_aliases(entities[["id"]]).empty
