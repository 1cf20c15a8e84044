import json

import pytest

from kb.errors import IrmieError
from kb.readers.load import read_knowledge
from pipeline.text.corpus import read_corpus
from pipeline.text.gold import read_gold

WORDS = ["Ann", "Lee", "left", "New", "York", "."]
PAIR = {"text": " ".join(WORDS), "h": {"id": "a", "pos": [0, 7]}, "t": {"id": "b", "pos": [13, 21]}}
TOKENS = {"token": WORDS, "h": {"name": "Ann Lee", "pos": [0, 2]}, "t": {"name": "New York", "pos": [3, 5]}}
TACRED = {"id": "x", "token": WORDS, "subj_start": 0, "subj_end": 1, "obj_start": 3, "obj_end": 4}
DOCRED = {
    "title": "Ann Lee",
    "sents": [WORDS[:2], WORDS[2:]],
    "vertexSet": [
        [{"name": "New York", "sent_id": 1, "pos": [1, 3], "type": "LOC"}],
        [{"name": "Ann Lee", "sent_id": 0, "pos": [0, 2], "type": "PER"}],
    ],
    "labels": [{"h": 1, "t": 0, "r": "left"}],
}
PUBTATOR = "1|t|Ann Lee\n1|a|left New York.\n1\t0\t7\tAnn Lee\tP\ta\n1\t13\t21\tNew York\tL\tb\n1\tleft\ta\tb\n"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


FILES = {
    "opennre.txt": lines(PAIR | {"relation": "left"}, PAIR | {"relation": "NA"}),
    "tokens.jsonl": lines(TOKENS | {"relation": "left"}),
    "tacred.json": json.dumps([TACRED | {"relation": "left"}, TACRED | {"relation": "no_relation"}]),
    "nyt10.txt": "m.1\tm.2\tAnn_Lee\tNew_York\tleft\tNew_Yorker Ann_Lee left New_York .\t###END###\n",
    "docred.json": json.dumps([DOCRED]),
    "pubtator.txt": PUBTATOR.replace("\n", "\r\n"),
}


@pytest.fixture
def write(tmp_path):
    def write(content, name="rows.jsonl"):
        (tmp_path / name).write_text(content, newline="")
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("name", FILES)
def test_a_data_set_is_both_corpus_and_facts(write, name):
    path = write(FILES[name], name)
    document, knowledge = next(read_corpus(path)), read_knowledge(path)
    assert [document.text[mark.start : mark.end] for mark in document.marks] == ["Ann Lee", "New York"]
    assert document.single_pair == (name not in ("docred.json", "pubtator.txt"))
    ((head, relation, tail),) = knowledge.facts.itertuples(index=False)
    ends = knowledge.entities.iloc[[head, tail]]
    assert (relation, list(ends["name"])) == ("left", ["Ann Lee", "New York"])
    assert list(ends["id"]) == [mark.entity for mark in document.marks]


def test_an_unlabelled_pair_is_left_to_the_linker(write):
    assert [mark.entity for mark in next(read_corpus(write(lines(TOKENS)))).marks] == ["", ""]


def test_a_wrong_offset_costs_a_corpus_one_mark_and_stops_a_facts_file(write):
    path = write(PUBTATOR.replace("13\t21", "10\t18"), "a.txt")
    skipped, document = read_corpus(path)
    assert (skipped.source, len(document.marks)) == ("a.txt:4", 1)
    with pytest.raises(IrmieError, match=r"line 4: .*not 'New York'"):
        read_knowledge(path)


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("D1|D2", ["D1", "D2"]),
        ("D1,D2", ["D1", "D2"]),
        ("11;12", ["11", "12"]),
        ("c|DEL|10_12|", ["c|DEL|10_12|"]),
        ("|SUB|G|5|A", ["|SUB|G|5|A"]),
        ("p|SUB|A|7|T,p|SUB|A|7|V", ["p|SUB|A|7|T", "p|SUB|A|7|V"]),
        ("tmVar:p|SUB|A|7|T;HGVS:p.A7T;VariantGroup:0", ["tmVar:p|SUB|A|7|T;HGVS:p.A7T;VariantGroup:0"]),
    ],
)
def test_a_pubtator_mention_has_one_id_or_several(write, written, ids):
    path = write(PUBTATOR.replace("\tL\tb", f"\tL\t{written}").replace("a\tb", f"a\t{ids[-1]}"), "a.txt")
    entities = read_knowledge(path).entities
    assert dict(zip(entities["id"], entities["name"], strict=True)) == {"a": "Ann Lee"} | dict.fromkeys(ids, "New York")
    assert next(read_corpus(path)).marks[1].entity == ids[0]


def test_gold_rows_have_the_ids_of_the_corpus(write):
    fact = {"h": [0, 7], "t": [13, 21], "relation": "left", "optional": True}
    row = {"text": PAIR["text"], "judged": ["left"], "facts": [fact]}
    path = write(lines(row, row | {"id": 7}))
    assert read_gold(path) == [row | {"id": document.id} for document in read_corpus(path)]
    for bad, cause in (
        (row | {"id": 7}, "used twice"),
        ({"text": "a"}, "lacks 'judged'"),
        (row | {"text": "a"}, "span"),
    ):
        with pytest.raises(IrmieError, match=f"line 2: .*{cause}"):
            read_gold(write(lines(row | {"id": 7}, bad)))


def test_opennre_human_labels_overrule_distant_ones(write):
    rows = [PAIR | {"relation": "likes", "anno_relation_list": labels} for labels in (["left", "saw"], ["NA"])]
    true, false = read_gold(write(lines(*rows)))
    assert true["facts"] == [{"h": [0, 7], "t": [13, 21], "relation": name} for name in ("left", "saw")]
    assert (false["facts"], false["judged"]) == ([], ["left", "likes", "saw"])
