import bz2
import datetime
import gzip
import json
import lzma

import openpyxl
import pandas as pd
import pytest

from kb.errors import IrmieError
from kb.readers.load import read_knowledge, read_seeds

FACTS = {("NA", "near", "007"), ("Zoë, Inc.", "in", "Köln")}
CSV = 'head,relation,tail\nNA,near,007\n"Zoë, Inc.",in,Köln\n'
TSV = "head\trelation\ttail\nNA\tnear\t007\nZoë, Inc.\tin\tKöln\n"
OBJECTS = [{"Subject": head, "predicate": relation, "object": tail} for head, relation, tail in sorted(FACTS)]
SAVED = {
    "plain.csv": CSV,
    "tabs.txt": TSV,
    "semicolons.csv": "sep=;\n" + TSV.replace("\t", ";"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "unicode.txt": TSV.encode("utf-16"),
    "titled.csv": "Our facts,,\n,,\n" + CSV + ",,\n\n",
    "joined.csv": CSV + CSV,
    "typed.csv": 'Head, Relation, Tail\n NA , near, 007\n"Zoë,  Inc.", in, "Köln"',
    "reordered.tsv": "OBJECT\tnote\tSubject\tPredicate\n007\t\tNA\tnear\nKöln\tx\tZoë, Inc.\tin\n",
    "quoted.tsv": TSV.replace("Zoë, Inc.", '"Zoë, Inc."'),
    "Facts.CSV.gz": gzip.compress(CSV.encode()),
    "facts.tsv.bz2": bz2.compress(TSV.encode()),
    "facts.tsv.xz": lzma.compress(TSV.encode()),
    "facts.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "facts.json": json.dumps(OBJECTS, indent=2),
    "facts.parquet": pd.DataFrame(OBJECTS).to_parquet(),
    "facts.parquet.gz": gzip.compress(pd.DataFrame(OBJECTS).to_parquet()),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_facts(write, triples, name):
    assert triples(write(name, SAVED[name])) == FACTS


def test_quotes_in_an_unquoted_tsv_belong_to_the_names(write, triples):
    rows = {('"Heroes"', "by", "Bowie"), ('"Weird Al" Y', "of", '"12'), ("b", "of", '12"')}
    assert triples(write("f.tsv", "head\trelation\ttail\n" + "\n".join(map("\t".join, sorted(rows))))) == rows


def test_an_accent_far_down_a_file_is_still_utf8(write, triples):
    rows = "".join(f"a{number},in,b\n" for number in range(30_000))
    assert ("Zoë", "in", "b") in triples(write("f.csv", f"head,relation,tail\n{rows}Zoë,in,b\n"))


def test_a_workbook_holds_facts_and_entities_as_they_are_shown(tmp_path, triples):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheets = {
        "facts": [
            ["Facts"],
            [],
            ["Head", "Relation", "Tail"],
            [7, "born", datetime.date(1920, 11, 11)],
            [7, "is", 1.0],
        ],
        "entities": [["id", "name"], ["007", "Bond"]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["facts"]["A4"].number_format = book["facts"]["A5"].number_format = "000"
    book.save(path := tmp_path / "kb.xlsx")
    assert triples(path, path, by="name") == {("Bond", "born", "1920-11-11"), ("Bond", "is", "1")}


def test_two_columns_with_a_mapping_and_a_relation(write, triples):
    path = write("f.csv", "Buyer;Firm bought\nA;B\n")
    columns = {"head": "buyer", "tail": "Firm bought", "text": "body"}
    assert triples(path, columns=columns, relation="owns") == {("A", "owns", "B")}
    with pytest.raises(IrmieError, match="--relation"):
        triples(path, columns=columns)
    with pytest.raises(IrmieError, match="no 'head' column among 'Buyer', 'Firm bought'"):
        triples(path)
    with pytest.raises(IrmieError, match="maps 'haed'"):
        triples(path, columns={"haed": "Buyer"})


def test_a_mapped_column_is_not_replaced_by_a_guess(write, triples):
    with pytest.raises(IrmieError, match="no 'byuer' column"):
        triples(write("f.csv", "buyer,relation,tail,source\nA,owns,B,web\n"), columns={"head": "byuer"})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,in", "no tail"),
        ("a, ,b", "no relation"),
        ("a,in,b,c", "4 cells"),
        ('a,in,"b\nc,in,d', "quote"),
        ('a,in,"b\nc,in,"d"', "quote"),
        ('a,in,"b\nc,in,d"', "line break"),
        ("a,in," + "b" * 3000, "limit"),
    ],
)
def test_a_malformed_row_is_refused_with_its_line(write, row, cause):
    with pytest.raises(IrmieError, match=rf"f\.csv, line 5: .*{cause}"):
        read_knowledge(write("f.csv", f"{CSV}\n{row}\nx,in,y\n"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("f.csv", "", "empty"),
        ("f.csv", "head,relation,tail\n", "no rows"),
        ("f.csv", "a,in,b\n", "header"),
        ("f.csv", "head,relation,tail,Head\na,in,b,c\n", "two columns"),
        ("f.csv", bytes(range(256)), "binary"),
        ("f.csv.gz", gzip.compress(CSV.encode())[:-12], "cannot be read"),
        ("f.xlsx", CSV, "cannot be read"),
        ("f.xls", CSV, "Save it as"),
        ("f.jsonl", json.dumps(OBJECTS[0]) + "\n{", "line 2: broken JSON"),
        ("f.jsonl", json.dumps(OBJECTS[0]) + '\n{"head": "a", "tail": "b"}', "line 2: there is no 'relation' key"),
        ("f.parquet", pd.DataFrame([*OBJECTS, {"Subject": "a"}]).to_parquet(), "line 3: the row has no"),
    ],
)
def test_an_unusable_file_is_refused(write, name, content, cause):
    with pytest.raises(IrmieError, match=cause):
        read_knowledge(write(name, content))


def test_wikidata_query_exports(write, triples):
    q = "http://www.wikidata.org/entity/"
    pairs = write("query.csv", f"person,personLabel,place,placeLabel\n{q}Q1,Ada,{q}Q2,London\n")
    assert triples(pairs, relation="in") == {(f"{q}Q1", "in", f"{q}Q2")}
    assert triples(pairs, relation="in", by="name") == {("Ada", "in", "London")}
    turned = {"head": "place", "tail": "person"}
    assert triples(pairs, relation="of", by="name", columns=turned) == {("London", "of", "Ada")}
    with pytest.raises(IrmieError, match="--columns"):
        triples(write("wide.csv", "person,personLabel,place,placeLabel,date\n1,Ada,2,London,1815\n"), relation="in")
    claims = write("claims.csv", f"item,prop,value,itemLabel,propLabel,valueLabel\n{q}Q1,{q}P1,{q}Q2,Ada,in,London\n")
    items = write("items.csv", f'item,itemLabel,itemAltLabel\n{q}Q1,Ada King,"Lovelace, A. A. L."\n')
    assert triples(claims, items, by="name") == {("Ada King", "in", "London")}
    assert list(read_knowledge(claims, items).aliases["alias"]) == ["A. A. L.", "Lovelace"]


def test_seeds(write):
    seeds = read_seeds(write("s.csv", "Head,Tail,Label\nA Inc | A,B,+\nC,D,-\nE,F\n"))
    assert seeds.to_numpy().tolist() == [[["A Inc", "A"], ["B"], True], [["C"], ["D"], False], [["E"], ["F"], True]]
    with pytest.raises(IrmieError, match=r"line 3: .*'maybe'"):
        read_seeds(write("s.csv", "head,tail,label\nA,B,+\nA,C,maybe\n"))


@pytest.mark.parametrize(
    ("encoding", "fact"),
    [
        ("gbk", ("李明", "创办", "杭州科技有限公司")),
        ("iso8859-2", ("Bolesław Śliwiński", "urodził się", "Łódź")),
        ("cp1250", ("Bolesław Śliwiński", "urodził się", "Łódź")),
        ("koi8-r", ("Анна Петрова", "родилась", "Новгород")),
        ("cp1251", ("Анна Петрова", "родилась", "Новгород")),
        ("cp932", ("田中さん", "勤めている", "東京の会社")),
        ("ascii", ("a", "in", "b ~{abcd~}")),
    ],
)
def test_any_common_encoding(write, triples, encoding, fact):
    assert triples(write("f.csv", f"head,relation,tail\n{','.join(fact)}\n".encode(encoding))) == {fact}


@pytest.mark.parametrize("name", ["Citroën", "São Paulo", "Århus", "Besançon", "Forlì"])
def test_one_accent_in_a_table_from_excel_is_western(write, triples, name):
    rows = "".join(f"p{number},partner_of,f{number}\n" for number in range(100))
    assert ("a", "in", name) in triples(write("f.csv", f"head,relation,tail\n{rows}a,in,{name}\n".encode("cp1252")))


def test_a_folder_of_parquet_files_is_one_table(tmp_path, triples):
    table = pd.DataFrame(sorted(FACTS | {("a", "007/x y", "b")}), columns=["head", "relation", "tail"])
    table.to_parquet(folder := tmp_path / "facts.parquet", partition_cols=["relation"])
    table[:0].to_parquet(folder / "empty.parquet")
    table[:1].assign(head="c").to_parquet(folder / "more.parquet")
    (folder / "_SUCCESS").touch()
    assert triples(folder) == FACTS | {("a", "007/x y", "b"), ("c", "near", "007")}
    table.assign(tail=["a", "", "b"]).to_parquet(folder / "more.parquet")
    with pytest.raises(IrmieError, match=r"more\.parquet, line 2: the row has no tail"):
        triples(folder)
    (tmp_path / "other").mkdir()
    with pytest.raises(IrmieError, match="no Parquet files"):
        triples(tmp_path / "other")


def test_entities_whose_names_are_all_empty_are_refused(write, triples):
    facts = write("f.csv", "head,relation,tail\np1,in,p2\n")
    entities = write("e.csv", "id,name,aliases\np1,,Ida\np2, ,\n")
    with pytest.raises(IrmieError, match=r"e\.csv: the 'name' column is empty"):
        triples(facts, entities)
    assert triples(facts, entities, columns={"name": "id"}) == {("p1", "in", "p2")}
    assert triples(facts, write("e.csv", "id,name\np1,Ida\np2,\n"), by="name") == {("Ida", "in", "p2")}
