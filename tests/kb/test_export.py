import csv
import json
import os
import uuid

import networkx as nx
import openpyxl
import pandas as pd
import pyoxigraph as ox
import pytest
from sqlalchemy import NullPool, create_engine

from kb.errors import IrmieError
from kb.export import export, write_opennre
from kb.export_tables import batches
from kb.readers.load import read_knowledge
from kb.readers.sql import split_source, sql_rows
from kb.store import connect, write_results
from kb.user_files import note_inputs
from pipeline.text.corpus import read_corpus

NAMES = {
    "007": 'Bond, "Jim" <&> \\',
    "NA": "NA",
    "=id": "=1+1",
    "a b/%20": "'=quoted",
    "http://example.org/Q1": "東京|القاهرة 🎉",
    "http://not an iri": "-ism",
}
A, B, C, D, E, F = NAMES
GIVEN = {(A, "/org/founder", B), (E, "near by", F)}
NEW = {(C, "/org/founder", D), (C, "near by", D)}
SENTENCE = '=x, "y"\r\nand \x01 z'
FORMATS = ["csv", "xlsx", "parquet", "jsonl", "nt", "graphml"]


@pytest.fixture
def database(tmp_path):
    def table(columns, *rows):
        return pd.DataFrame(list(rows), columns=columns.split())

    found = [(1, C, "near by", D, 0.9, 1, 0), (2, C, "/org/founder", D, 0.8, 1, 0), (3, A, "near by", B, 0.1, 0, 0)]
    found.append((4, A, "/org/founder", B, 0.7, 1, 1))
    mentions = [(1, 1, 0.5), (1, 2, 0.9), (2, 2, 0.8), (3, 2, 0.1), (4, 1, 0.7)]
    tables = {
        "entities": table("id name", *NAMES.items()).assign(given=True),
        "given_facts": table("head_id relation tail_id", *GIVEN),
        "found_facts": table("id head_id relation tail_id score accepted given", *found).assign(sentence_id=2),
        "sentences": table("id document start text", (1, "one", 0, "x and z"), (2, "two", 0, SENTENCE)),
        "mentions": table("fact_id sentence_id score", *mentions).assign(
            head_start=0, head_end=1, tail_start=6, tail_end=7
        ),
    }
    write_results(tmp_path / "kb.sqlite", {}, tables.items())
    return tmp_path / "kb.sqlite"


def reread(path):
    knowledge = read_knowledge(str(path))
    ids = knowledge.entities["id"]
    facts = {(ids[head], relation, ids[tail]) for head, relation, tail in knowledge.facts.itertuples(index=False)}
    return facts, dict(zip(ids, knowledge.entities["name"], strict=True))


@pytest.mark.parametrize("format", FORMATS)
def test_facts_and_names_survive_export_and_import(database, tmp_path, format):
    out = tmp_path / "new folder" / f"facts.{format}"
    assert export(database, out, "all") == 4
    assert reread(out) == (GIVEN | NEW, NAMES)
    assert export(database, out, "new") == 2
    assert reread(out)[0] == NEW


@pytest.mark.parametrize("format", FORMATS)
def test_rejected_facts_are_left_out(database, tmp_path, format):
    with connect(database, write=True) as connection:
        connection.exec_driver_sql(
            "INSERT INTO decisions (head_id, relation, tail_id, verdict, head, tail) VALUES (?, ?, ?, ?, '', '')",
            [(C, "near by", D, "reject"), (E, "near by", F, "reject")],
        )
    export(database, tmp_path / f"facts.{format}", "all")
    assert {relation for _, relation, _ in reread(tmp_path / f"facts.{format}")[0]} == {"/org/founder"}


def test_csv_cells_stay_text_in_a_spreadsheet(database, tmp_path):
    export(database, tmp_path / "facts.txt", "new", "csv")
    with (tmp_path / "facts.txt").open(encoding="utf-8-sig", newline="") as file:
        best = next(csv.DictReader(file))
    assert (best["head"], best["sentence"], best["score"], best["mentions"]) == ("'=1+1", f"'{SENTENCE}", "0.9", "2")


def test_excel_cells_are_text_and_numbers_and_never_formulas(database, query, tmp_path):
    query(tmp_path, "UPDATE sentences SET document = '#N/A', text = text || ' _x0041_' || ?", "z" * 40_000)
    export(database, tmp_path / "facts.xlsx", "new")
    header, best, _ = openpyxl.load_workbook(tmp_path / "facts.xlsx").active.iter_rows()
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, best, strict=True)}
    assert [cells[name] for name in ("head", "document", "score")] == [("=1+1", "s"), ("#N/A", "s"), (0.9, "n")]
    assert cells["sentence"][0].startswith('=x, "y"')
    assert "and \ufffd z _x005F_x0041_z" in cells["sentence"][0]
    assert len(cells["sentence"][0]) <= 32_767


def test_more_facts_than_a_sheet_holds_are_refused(database, tmp_path, monkeypatch):
    monkeypatch.setattr("kb.export_tables.EXCEL_ROWS", 4)
    assert export(database, tmp_path / "facts.xlsx", "new") == 2
    with pytest.raises(IrmieError, match="4 facts, and a sheet of Excel holds 3"):
        export(database, tmp_path / "facts.xlsx", "all")


def test_parquet_keeps_every_character_and_its_types_even_with_no_rows(database, query, tmp_path):
    export(database, tmp_path / "facts.parquet", "new")
    facts = pd.read_parquet(tmp_path / "facts.parquet")
    assert facts.loc[0, ["head", "sentence", "score", "mentions"]].tolist() == ["=1+1", SENTENCE, 0.9, 2]
    query(tmp_path, "DELETE FROM found_facts")
    assert export(database, tmp_path / "facts.parquet", "new") == 0
    assert pd.read_parquet(tmp_path / "facts.parquet").dtypes.equals(facts.dtypes)


def test_every_format_holds_scores_and_evidence(database, tmp_path):
    for format in FORMATS:
        export(database, tmp_path / f"facts.{format}", "all")
    rows = [json.loads(line) for line in (tmp_path / "facts.jsonl").read_bytes().splitlines()]
    evidence = [(row["source"], [one["document"] for one in row["evidence"]]) for row in rows]
    assert evidence == [("given", ["one"]), ("given", []), ("extractor", ["two", "one"]), ("extractor", ["two"])]
    assert {SENTENCE, "x and z", "0.9"} <= {quad.object.value for quad in ox.parse(path=tmp_path / "facts.nt")}
    edges = nx.read_graphml(tmp_path / "facts.graphml")[C][D].values()
    assert [(edge["score"], edge["document"]) for edge in edges] == [(0.9, "two"), (0.8, "two")]


def test_refuses_unknown_formats_and_overwriting_the_database(database, tmp_path):
    with pytest.raises(IrmieError, match="csv, xlsx, parquet, jsonl, nt, graphml"):
        export(database, tmp_path / "facts.xls", "new")
    with pytest.raises(IrmieError, match="overwrite"):
        export(database, database, "new", "csv")
    with pytest.raises(IrmieError, match="not an ordinary file"):
        export(database, tmp_path, "new", "csv")


def test_opennre_rows_are_both_corpus_and_facts_and_a_failed_write_changes_nothing(tmp_path):
    head, tail = {"id": "1", "name": "Zoë", "pos": [0, 3]}, {"id": "2", "name": "Köln", "pos": [9, 13]}
    row, out = {"text": "Zoë left Köln.", "h": head, "t": tail, "relation": "left"}, tmp_path / "train.txt"
    write_opennre([row], out)

    def disk_fills():
        yield row | {"relation": "other"}
        raise OSError(28, "No space left on device")

    with pytest.raises(IrmieError, match="No space"):
        write_opennre(disk_fills(), out)
    assert list(tmp_path.iterdir()) == [out]
    assert reread(out) == ({("1", "left", "2")}, {"1": "Zoë", "2": "Köln"})
    assert [mark[:3] for mark in next(read_corpus(str(out))).marks] == [(0, 3, "1"), (9, 13, "2")]


@pytest.fixture(params=["sqlite", "postgresql"])
def table(request, tmp_path):
    """The URL of a table that does not exist yet, and a function that runs SQL there, with {} for its name."""
    server, name = f"sqlite:///{tmp_path}/mine.db", f"Facts {uuid.uuid4().hex}"
    if request.param == "postgresql":
        server = os.environ.get("IRMIE_TEST_POSTGRES") or pytest.skip("needs .ci/postgres")

    def run(statement):
        with create_engine(split_source(f"{server}#{name}")[0], poolclass=NullPool).begin() as connection:
            result = connection.exec_driver_sql(statement.replace("{}", name))
            return result.all() if result.returns_rows else None

    return f"{server}#{name}", run


def test_a_table_is_made_and_filled_again_under_the_users_view(database, table, query):
    url, run = table
    assert export(database, url, "all") == 4
    assert reread(url) == (GIVEN | NEW, NAMES)
    run('CREATE VIEW "{} view" AS SELECT head, score, sentence, mentions FROM "{}" ORDER BY score DESC')
    query(database.parent, "UPDATE sentences SET text = text || ?", "\0")
    assert export(database, url, "new") == 2
    sentence = f"{SENTENCE}\ufffd"
    assert run('SELECT * FROM "{} view"') == [("=1+1", 0.9, sentence, 2), ("=1+1", 0.8, sentence, 1)]


@pytest.mark.parametrize(
    "statements",
    [
        ['DROP TABLE "{}"', 'CREATE TABLE "{}" AS SELECT 1 AS score'],
        ['ALTER TABLE "{}" RENAME TO "{} old"', 'CREATE TABLE "{}" AS SELECT * FROM "{} old"'],
        ['ALTER TABLE "{}" RENAME TO "{} old"', 'CREATE VIEW "{}" AS SELECT * FROM "{} old"'],
        ['ALTER TABLE "{}" ADD COLUMN note text'],
    ],
)
def test_a_table_of_the_users_is_left_alone(database, table, statements):
    url, run = table
    export(database, url, "new")
    for statement in statements:
        run(statement)
    before = list(sql_rows(url))
    with pytest.raises(IrmieError, match="would overwrite"):
        export(database, url, "all")
    assert list(sql_rows(url)) == before


def test_an_exported_table_that_became_an_input_is_left_alone(database, table):
    export(database, table[0], "all")
    note_inputs(database.parent, [table[0]])
    with pytest.raises(IrmieError, match="would overwrite an input"):
        export(database, table[0], "new")


def test_an_export_that_fails_midway_changes_nothing(database, table, monkeypatch):
    def fail():
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("kb.export_sql.batches", interrupted)
            export(database, table[0], "all")

    def interrupted(facts):
        yield next(batches(facts))
        raise KeyboardInterrupt

    fail()
    with pytest.raises(IrmieError, match=r"no such table|does not exist"):
        reread(table[0])
    export(database, table[0], "new")
    fail()
    assert reread(table[0])[0] == NEW
