"""Any input gives records or an error that names its cause."""

import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.errors import IrmieError
from kb.readers.load import read_knowledge
from pipeline.data.documents import Document
from pipeline.text.corpus import read_corpus
from pipeline.text.gold import read_gold

seeded = settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

PAIR = {"text": "Ann met Bo", "h": {"name": "Ann", "pos": [0, 3]}, "t": {"name": "Bo", "pos": [8, 10]}, "relation": "r"}
TACRED = {"token": ["A", "B"], "subj_start": 0, "subj_end": 0, "obj_start": 1, "obj_end": 1, "relation": "r"}
VERTEX = [{"name": "A", "sent_id": 0, "pos": [0, 1]}]
DOCRED = {"sents": [["A", "B"]], "vertexSet": [VERTEX, VERTEX], "labels": [{"h": 0, "t": 1, "r": "r"}]}
GOLD = {"id": "g", "text": "Ann met Bo", "judged": ["r"], "facts": [{"h": [0, 3], "t": [8, 10], "relation": "r"}]}
SAMPLES = {
    "facts.csv": 'head,relation,tail,text\n"A, a",r,B,"one\ntwo"\nC,r,D,three\n',
    "facts.tsv": "head\trelation\ttail\ttext\nA\tr\tB\tone\nC\tr\tD\ttwo\n",
    "wide.csv": 'Name,id,Owner,Price\n"A, a",1,B|C,2\nB,2,D,\n',
    "query.tsv": '?x\t?xLabel\t?y\n<x:a>\t"A\\u00e9"@en\t"1"^^<x:n>\n<x:b>\t"B"\t<x:a>\n',
    "facts.nt": '<x:a> <x:r> <x:b> .\n<x:a> <x:s> "b"@en .\n<x:b> <x:t> "1e3"^^<x:n> .\n',
    "pairs.jsonl": f"{json.dumps(PAIR)}\n{json.dumps(GOLD)}\n",
    "array.json": json.dumps([TACRED, DOCRED], indent=1),
    "nyt10.txt": "m.1\tm.2\tann_lee\tbo\t/r\tann_lee met bo .\t###END###\n" * 2,
    "cdr.txt": "1|t|Ann\n1|a|met Bo\n1\t0\t3\tAnn\tT\tD1\n1\t8\t10\tBo\tT\tD2\n1\tr\tD1\tD2\n\n2|t|x\n2|a|y\n",
    "wiki_00": '<doc id="1" url="u" title="Ann">\nAnn\n\nAnn met Bo.\n</doc>\n' * 2,
}
DEBRIS = st.sampled_from([*(c.encode() for c in '\t\n\r\0",|{}[]-9 _²'), b"\xff", b"\\ud800", b""]) | st.binary(
    max_size=4
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 12) | st.floats() | st.text(max_size=3) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["pos", "name", "h"]), inner),
    max_leaves=4,
)


def check(path):
    for read in (read_knowledge, read_gold, lambda path: [check_document(item) for item in read_corpus(path)]):
        try:
            read(path)
        except IrmieError as error:
            assert error.source == path and error.remedy
            assert not error.cause.startswith("cannot be read"), "a reader crashed"


def check_document(item):
    assert "\0" not in item[1] and item[1].encode()
    if isinstance(item, Document):
        assert all(0 <= mark.start < mark.end <= len(item.text) for mark in item.marks)


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), DEBRIS), max_size=4))
def test_damaged_files(write, name, edits):
    content = SAMPLES[name].encode()
    for share, removed, inserted in edits:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + removed :]
    check(write(name, content))


@pytest.mark.parametrize("row", [PAIR, TACRED, DOCRED, GOLD, {"head": "a", "relation": "r", "tail": "b"}])
@seeded
@given(data=st.data())
def test_values_of_the_wrong_type(write, row, data):
    changes = data.draw(st.dictionaries(st.sampled_from(list(row)), VALUES, min_size=1, max_size=2))
    check(write("rows.jsonl", json.dumps(row | changes)))


NAMES = st.text('ab,;|"\\é東0 ', min_size=1, max_size=5).filter(lambda name: name == " ".join(name.split()))


@seeded
@given(rows=st.sets(st.tuples(NAMES, NAMES, NAMES), min_size=1, max_size=4), separator=st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back_by_both_parsers(write, triples, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("head", "relation", "tail"), *rows])
    assert triples(write("f.csv", text.getvalue())) == rows
    assert triples(write("f.csv", text.getvalue() + separator)) == rows  # a ragged row rules out Arrow's parser
