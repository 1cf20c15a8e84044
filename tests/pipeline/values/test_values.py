from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.errors import IrmieError
from kb.graph import hide
from kb.readers.build import build_knowledge
from pipeline.data.documents import Document
from pipeline.data.values import KINDS
from pipeline.values.amounts import parse_amount
from pipeline.values.dates import parse_date
from pipeline.values.tails import value_tails
from pipeline.values.text import find_values

quick = settings(max_examples=100, derandomize=True, deadline=None)


def found(text, written=""):
    return [(text[start:end], value.id) for start, end, value in find_values(Document("d", text, date=written), KINDS)]


def tails(*cells):
    kb = build_knowledge(pd.DataFrame({"head": "Acme", "relation": "has", "tail": cells}))
    return {kb.entities["name"][row]: value.id for row, value in value_tails(kb).items()}


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("Mar. 1952", "date:1952-03"),
        ("3rd of May 1901", "date:1901-05-03"),
        ("1955 April 9", "date:1955-04-09"),
        ("25/12/1990", "date:1990-12-25"),
        ("1952", "date:1952"),
        ("15 mln dlrs", "money:15000000 USD"),
        ("$15 million", "money:15000000 USD"),
        ("US$15m", "money:15000000 USD"),
        ("fifteen million dollars", "money:15000000 USD"),
        ("£20 million", "money:20000000 GBP"),
        ("30 million Canadian dollars", "money:30000000 CAD"),
        ("EUR 1,500.50", "money:1500.5 EUR"),
        ("$1500", "money:1500 USD"),
        ("5-3/8 dollars a ton", "quantity:5.375 USD per ton"),
        ("8.6 per cent", "percent:8.6 %"),
        ("5 km", "quantity:5 kilometer"),
        ("5 kilometres", "quantity:5 kilometer"),
        ("-5 °C", "quantity:-5 degree_Celsius"),
        ("200,000", "number:200000"),
    ],
)
def test_a_value_is_found_whole(words, meaning):
    assert found(f"It was {words}, they said.") == [(words, meaning)]


@pytest.mark.parametrize("words", ["03/04/1952", "the 1980s", "32,5", "the 3rd time", "last year"])
def test_words_that_have_no_one_meaning_are_no_value(words):
    assert found(f"It was {words} again.") == []


def test_the_document_s_date_settles_relative_ones():
    text = "Last year, last month, last May, yesterday, on March 25 and on 30 December."
    dates = [meaning.removeprefix("date:") for _, meaning in found(text, "26-FEB-1987")]
    assert dates == ["1986", "1987-01", "1986-05", "1987-02-25", "1987-03-25", "1986-12-30"]


@quick
@given(st.dates(date(1000, 1, 1), date(2099, 12, 31)))
def test_every_spelling_of_a_day_is_that_day(day):
    spellings = f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}", f"{day:%d-%b-%Y}", f"+{day}T00:00:00Z"
    assert {parse_date(words).meaning for words in (*spellings, str(day))} == {str(day)}
    assert found(f"On {spellings[1]} it rained.") == [(spellings[1], f"date:{day}")]


@quick
@given(st.integers(1, 99_999), st.integers(1, 99_999))
def test_amounts_are_one_only_if_number_and_unit_are(tenths, other):
    amount = parse_amount(f"${tenths / 10} million")
    assert amount == parse_amount(f"{tenths * 100_000:,} dollars") != parse_amount(f"£{tenths / 10} million")
    assert (amount == parse_amount(f"${other / 10}m")) == (tenths == other)


@quick
@given(st.text("0123456789 ,.-/$%mMay²٣", max_size=25))
def test_any_text_gives_spans_in_order(text):
    spans = find_values(Document("d", text, date="2001-02-03"), KINDS)
    bounds = [offset for span in spans for offset in span[:2]]
    assert bounds == sorted(bounds)
    assert all(0 <= start < end <= len(text) for start, end, _ in spans)


def test_the_cells_of_a_column_explain_one_another():
    assert tails("03/04/1990", "25/12/1990")["03/04/1990"] == "date:1990-04-03"
    assert tails("03/04/1990", "12/25/1990")["03/04/1990"] == "date:1990-03-04"
    assert tails("1500", "350", "72")["1500"] == "number:1500"
    assert tails("1500", "1871", "1952-03", "814")["814"] == "date:0814"
    assert tails("1984", "Emma", "Kim") == {}
    with pytest.raises(IrmieError, match="03/04/1990 may have its day or its month first"):
        tails("03/04/1990", "05/06/1991")


def test_the_date_of_a_hidden_fact_is_still_a_value():
    kb = build_knowledge(
        pd.DataFrame({"head": [*"ABCDEFGH"], "relation": "built", "tail": [*map(str, range(1950, 1958))]})
    )
    rest = hide(kb, 0.5)
    assert len(rest.hidden) and value_tails(rest) == value_tails(kb)
