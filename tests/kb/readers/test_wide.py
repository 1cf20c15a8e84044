import csv
import datetime
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import NullPool, create_engine

from kb.errors import IrmieError
from kb.readers.load import read_knowledge
from pipeline.job.staging import staged_settings

SHEET = pd.DataFrame(
    {
        "Buyer": ["Bolt", "Vale, Inc.", "Bolt"],
        "Target": ["Tone", None, "Reed; Lark"],
        "Price": [54_000_000, 7, None],
        "Announced": [datetime.date(1987, 3, 2), None, None],
    }
)
FACTS = {
    *(("Bolt", "Target", tail) for tail in ("Tone", "Reed", "Lark")),
    ("Bolt", "Price", "54000000"),
    ("Bolt", "Announced", "1987-03-02"),
    ("Vale, Inc.", "Price", "7"),
}
CSV = 'Buyer,Target,Price,Announced\nBolt,Tone,54000000,1987-03-02\n"Vale, Inc.",n/a,7,-\nBolt,Reed|Lark,,\n'
PLAIN = SHEET.astype({"Price": "Int64"})
SAVED = {
    "plain.csv": CSV,
    "titled.csv": "Our deals\nSource: press, filings, calls, notes, more\n\n" + PLAIN.to_csv(sep=";", index=False),
    "summed.csv": CSV + "Total,,54000007,\n",
    "dated.csv": "Exported,1987-04-01,,\n" + CSV,
    "numbered.tsv": PLAIN.to_csv(sep="\t"),
    "date first.csv": PLAIN[["Announced", "Buyer", "Target", "Price"]].rename_axis("ID").to_csv(),
    "rows.jsonl": PLAIN.astype({"Announced": "str"}).to_json(orient="records", lines=True),
    "sheet.parquet": SHEET.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_facts(write, triples, name):
    assert triples(write(name, SAVED[name])) == FACTS


def test_a_database_and_a_dataframe(tmp_path, triples):
    url = f"sqlite:///{tmp_path}/kb.db"
    SHEET.to_sql("deals", create_engine(url, poolclass=NullPool))
    assert triples(f"{url}#deals") == FACTS
    for frame in (SHEET, SHEET.set_index("Buyer"), SHEET.set_index("Buyer").rename_axis(None)):
        with staged_settings({"facts": frame, "corpus": ["Text."]}) as staged:
            assert triples(staged.facts) == FACTS


def test_each_sheet_of_a_workbook_has_its_own_columns(tmp_path, triples):
    with pd.ExcelWriter(path := tmp_path / "kb.xlsx") as book:
        pd.DataFrame({"About": ["Our deals"]}).to_excel(book, sheet_name="Read me", index=False)
        SHEET.to_excel(book, sheet_name="Deals", index=False, startrow=2, startcol=1)
        pd.DataFrame({"Chief": ["Ida"], "Firm": ["Bolt"], "Title": ["Chair"]}).to_excel(book, index=False)
    faults = []
    assert triples(path, report=faults.append) == FACTS | {("Ida", "Firm", "Bolt"), ("Ida", "Title", "Chair")}
    assert ["'Read me' was left out" in fault.cause for fault in faults] == [True]


def test_the_head_may_be_chosen(write, triples):
    path = write("f.csv", "Buyer,Target,Price\nBolt,Tone,7\n")
    assert triples(path, columns={"head": "target"}) == {("Tone", "Buyer", "Bolt"), ("Tone", "Price", "7")}
    assert triples(write("f.csv", "Chief,Firm\nIda,Bolt\n"), columns={"head": "Chief"}) == {("Ida", "Firm", "Bolt")}


@pytest.mark.parametrize("header", ["Owner 1,Owner 2", "Owner,Owner 2", "Owner_1,Owner_2", "Owner1,Owner #12"])
def test_numbered_columns_of_names_are_one_relation(write, triples, caplog, header):
    path = write("f.csv", f"Firm,{header}\nBolt,Ida,Bo\nVale,Ann,\n")
    assert triples(path) == {("Bolt", "Owner", "Ida"), ("Bolt", "Owner", "Bo"), ("Vale", "Owner", "Ann")}
    assert "were read as one relation" in caplog.text


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Column 1,Column 2", "Ida,Bo"),
        ("P19,P20", "Oslo,Perth"),
        ("Owner 2019,Owner 2020", "Ida,Bo"),
        ("Owner 1,Chief 2", "Ida,Bo"),
        ("Phase 1,Phase 2", "1987,1989"),
    ],
)
def test_other_numbered_columns_stay_apart(write, triples, header, cells):
    facts = {("Bolt", *fact) for fact in zip(header.split(","), cells.split(","), strict=True)}
    assert triples(write("f.csv", f"Firm,{header}\nBolt,{cells}\n")) == facts


def test_columns_that_hold_no_facts_are_named(write, triples, caplog):
    path = write("f.csv", "Buyer,Target,Done,Site,Source\nBolt,Tone,yes,https://example.org,Press\n")
    assert triples(path) == {("Bolt", "Target", "Tone")}
    assert f"{path}: these columns hold no names or values, and gave no facts: Done, Site, Source" in caplog.text


def test_a_sheet_may_give_its_rows_ids_types_and_aliases(write, triples):
    path = write("f.csv", "id,name,type,aliases,Owner,Staff,rival_id\n1,Bolt,ORG,BT,Vale,2,2\n2,Vale,ORG,,Ida,30,\n")
    facts = {("Bolt", "Owner", "Vale"), ("Bolt", "Staff", "2"), ("Bolt", "rival_id", "Vale"), ("Vale", "Owner", "Ida")}
    assert triples(path, by="name") == facts | {("Vale", "Staff", "30")}
    knowledge = read_knowledge(path)
    assert knowledge.entities.query("type == 'ORG'")["id"].tolist() == ["1", "2"]
    assert knowledge.aliases["alias"].tolist() == ["BT"]


def test_names_are_those_of_the_entities_table(write, triples):
    path = write("f.csv", "Name,Type,Owner,Staff\nTotal,ORG,Ida,2\n")
    facts = {("1", "Owner", "2"), ("1", "Staff", "2 (value)")}
    assert triples(path, write("e.csv", "id,name\n1,Total\n2,Ida\n")) == facts


@pytest.mark.parametrize(
    "content",
    [
        "Ida,runs,Bolt\nBo,owns,Tone\n",
        "Ida,Runs,Bolt\nBo,Runs,Tone\n",
        "Bolt,Tone,54\nVale,Reed,7\n",
        "Who,How,What,Score\nIda,works_for,Bolt,1\nBo,born in,Perth,1\n",
        "Who,relation,What\nIda,Chief,Bolt\n",
        "source,target,weight\nIda,Bolt,1\n",
        "id,name,type\np1,Ida,PERSON\n",
        "id,title,date,text\n1,Ida,1987-03-02,Ida runs Bolt.\n",
    ],
)
def test_what_may_be_another_kind_of_table_is_refused(write, content):
    with pytest.raises(IrmieError, match=r"there is no .*--columns head=NAME"):
        read_knowledge(write("f.csv", content))


def test_a_row_with_no_head_is_refused_with_its_line(write):
    with pytest.raises(IrmieError, match=r"f\.csv, line 5: the row has no Buyer"):
        read_knowledge(write("f.csv", CSV + ",Tone,,\n"))


NAMES = st.text('ab,"é東 ', max_size=4).map(lambda text: " ".join(f"A{text}".split()))


@settings(max_examples=30, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    rows=st.lists(st.tuples(NAMES, NAMES, NAMES | st.just("")), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_each_filled_cell_is_one_fact(write, triples, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Firm", "Owner", "Seat"), *rows])
    facts = {(row[0], relation, row[at]) for row in rows for at, relation in ((1, "Owner"), (2, "Seat")) if row[at]}
    assert triples(write("f.csv", text.getvalue())) == facts


def _tails(write, triples, header, *cells, **options):
    sheet = pd.DataFrame({"Firm": [f"Bolt {letter}" for letter in "ABC"[: len(cells)]], header: cells, "Staff": 7})
    return {tail for _, name, tail in triples(write("f.csv", sheet.to_csv(index=False)), **options) if name == header}


@pytest.mark.parametrize("header", ["Owners", "Owner(s)"])
@pytest.mark.parametrize("between", [", ", " and ", " & ", ", and ", "\n", ",\r\n"])
def test_under_a_plural_header_a_cell_may_list_names_as_people_do(write, triples, header, between):
    cells = f"Ann Lee{between}Bo van Holm", "Ida Reed"
    assert _tails(write, triples, header, *cells) == {"Ann Lee", "Bo van Holm", "Ida Reed"}


@pytest.mark.parametrize("header", ["Owners", "Owner(s)"])
@pytest.mark.parametrize(
    "name", ["Bolt & Tone", "Vale Mills, Inc.", "Tom Lee, Jr.", "Northern Wire and Cable Company", "March 2, 1987"]
)
def test_one_name_is_not_taken_for_a_list(write, triples, header, name):
    assert _tails(write, triples, header, name) == {name}


def test_the_rest_of_the_column_shows_what_a_comma_means(write, triples):
    places = "Santa Fe, New Mexico", "Leeds, England"
    assert _tails(write, triples, "Premises", *places) == set(places)
    assert _tails(write, triples, "Owners", "Ann Lee, Bo Holm", "Tone; Reed") == {"Ann Lee, Bo Holm", "Tone", "Reed"}
    assert _tails(write, triples, "Owner(s)", "Tone, Reed and Vale, Inc.") == {"Tone", "Reed", "Vale, Inc."}


def test_a_list_that_is_read_as_one_name_gets_a_notice(write, triples):
    faults = []
    assert _tails(write, triples, "Run by", "Ann Lee and Bo Holm", report=faults.append) == {"Ann Lee and Bo Holm"}
    assert ["'Ann Lee and Bo Holm' was read as one name" in fault.cause for fault in faults] == [True]
