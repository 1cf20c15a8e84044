import json
from datetime import datetime
from types import SimpleNamespace

import lxml.html
import pandas as pd
import pytest

from kb.found import Sentence
from kb.review import reject
from pipeline.report.file import write_report
from pipeline.report.markup import environment, highlight
from tests.results import found, store

MARKUP = "<script>alert(1)</script><img src=x>"
FACTS = [
    found("a supplies b", 1.0, f"🎉 [Ann] {MARKUP} {{Bo}}"),
    found("c supplies d", 0.52),
    found("e supplies f", 0.1),
]


@pytest.fixture
def workdir(tmp_path):
    store(tmp_path / "kb.sqlite", FACTS, ["c supplies d"])
    return tmp_path


def read(workdir):
    return lxml.html.fromstring(write_report(workdir).read_text(encoding="utf-8"))


def evaluate(workdir, text):
    (workdir / "evaluation").mkdir(exist_ok=True)
    (workdir / "evaluation" / "evaluation.json").write_text(text)


def test_shows_sizes_scores_and_highlighted_facts(workdir):
    page = read(workdir)
    assert page.xpath("//*[@id='method']//tr[td = 'supplies']/td//text()") == [
        "supplies",
        "40",
        "30",
        "31",
        "32",
        "33",
        "–",
        "0.50",
    ]
    bars = {bar.text_content(): float(bar.get("x")) // 20 for bar in page.xpath("//rect")}
    assert bars == {"1 doubtful": 2, "1 given": 10, "1 new": 19}
    assert page.xpath("//mark/text()") == ["Ann", "Bo"]


def test_escapes_all_text_and_loads_nothing(workdir):
    skipped = pd.DataFrame({"source": [MARKUP], "cause": [MARKUP]})
    patterns = pd.DataFrame({"relation": ["supplies"], "pattern": ["a pattern"], "weight": [1.0]})
    notes = {"notes": [MARKUP]}
    store(workdir / "kb.sqlite", FACTS, names={"a": MARKUP}, summary=notes, skipped=skipped, patterns=patterns)
    page = read(workdir)
    assert page.text_content().count(MARKUP) == 8
    assert not page.xpath("//script | //*[@src] | //*[@href and not(starts-with(@href, '#'))]")


def test_advises_on_relations_with_little_evidence(workdir):
    relations = pd.DataFrame({"name": ["a", "b"], "given": 9, "matched": [0, 2], "supported": False})
    store(workdir / "kb.sqlite", relations=relations)
    none, few = read(workdir).xpath("//*[@class='grades']//td[last()]/text()")
    assert "spelt as in the text" in none
    assert "Only 2 of its 9 facts" in few


def test_is_rewritten_only_when_missing_or_outdated(workdir):
    path = write_report(workdir)
    inode = path.stat().st_ino
    assert write_report(workdir).stat().st_ino == inode
    path.unlink()
    assert read(workdir).xpath("//mark")
    reject(workdir / "kb.sqlite", "a", "supplies", "b")
    assert not read(workdir).xpath("//mark")


def test_draws_an_evaluation_and_survives_a_damaged_one(workdir):
    assert not read(workdir).xpath("//polyline")
    system = {"precision": 0.5, "recall": 1, "f1": 0.67, "average_precision": 0.8, "curve": [[0.5, 1], [1, 0.5]]}
    evaluate(workdir, json.dumps({"labels": "distant", "systems": {"one": system, "two": system}}))
    assert [line.split() for line in read(workdir).xpath("//polyline/@points")] == [["200.0,0.0", "400.0,140.0"]] * 2
    evaluate(workdir, '{"systems": [')
    assert "cannot be read" in read(workdir).text_content()


def test_leaves_the_users_own_report_alone(workdir):
    (workdir / "report.html").write_text("mine")
    assert write_report(workdir) == write_report(workdir) == workdir / "report-2.html"
    assert (workdir / "report.html").read_text() == "mine"


def test_every_run_names_its_report_and_replaces_a_missing_one(luigi, example_workdir):
    (report := example_workdir / "report.html").unlink()
    assert str(report) in luigi("FullIRMIE", "--workdir", example_workdir).stdout
    assert "<mark" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize("spans", ["0..3 4..7", "4..7 0..3", "0..7 2..4", "5..99 9..2", "", "x"])
def test_highlighting_keeps_the_text_whatever_the_spans(spans):
    assert "".join(text for text, _ in highlight(Sentence("", "one two", None, spans))) == "one two"


def test_a_very_long_sentence_is_cut_around_the_names():
    pieces = highlight(Sentence("", "A".join(["x" * 5000] * 3), None, "5000..5001 10001..10002"))
    assert [piece for piece in pieces if piece[1]] == [("A", "head"), ("A", "tail")]
    assert sum(len(text) for text, _ in pieces) < 1000


def test_grades_each_relation_and_lists_unmatched_facts(workdir):
    facts = [found("a supplies b", 1.0), found("c supplies d", 0.8), found("e runs f", 0.6), found("g runs h", 0.2)]
    facts += [found("i partner_of j", 0.7), found("k run_by l", 0.9)]
    named = pd.DataFrame({"head_id": [*"gl"], "relation": "runs", "tail_id": [*"hk"]})
    named["reason"] = ["head not found", None]
    near = pd.DataFrame({"entity_id": ["g"], "spellings": "gg|G."})
    store(
        workdir / "kb.sqlite",
        facts,
        ["j partner_of i", "l runs k", "g runs h"],
        sought=pd.DataFrame({"relation": ["runs"]}),
        named_facts=named,
        near_spellings=near,
    )
    page = read(workdir)
    rows = [[cell.text_content() for cell in row] for row in page.xpath("//*[@class='grades']/tr[td]")]
    assert [row[:5] for row in rows] == [
        ["supplies", "worked", "2", "90%", "0 of 40 (0%)"],
        ["runs", "unsure", "1", "60%", "1 of 40 (2%)"],
        ["partner_of", "no new facts", "0", "–", "1 of 40 (2%)"],
        ["run_by", "no new facts", "0", "–", "0 of 40 (0%)"],
    ]
    assert "doubtful facts" in rows[0][5]
    assert "may be wrong" in rows[1][5]
    assert texts_of(page, "//*[@id='unmatched']//td") == ["g runs h", "head not found", "gg, G."]
    assert datetime.fromisoformat(page.xpath("//time/@datetime")[0]).tzinfo


def texts_of(page, path):
    return [element.text_content() for element in page.xpath(path)]


def test_each_bar_has_the_height_of_its_own_count(workdir):
    facts = [found(f"h{n} supplies t", 0.92) for n in range(20)]
    store(workdir / "kb.sqlite", facts, [f"h{n} supplies t" for n in range(4)])
    bars = {bar.text_content(): float(bar.get("height")) for bar in read(workdir).xpath("//rect")}
    assert bars == {"16 new": 130, "4 given": 65}


def test_a_heading_does_not_run_into_the_sentence():
    one = SimpleNamespace(text="Acme\r\n\r\nIt hired\r\nBo.", spans="", document="d")
    context = SimpleNamespace(title="", before="<b>Firms\n\n", after="\nHistory\nLater")
    html = environment().get_template("parts.html").module.sentence(one, {}, context)
    shown = [" ".join(lxml.html.fromstring(line).text_content().split()) for line in html.split("<br>")]
    assert shown == ["<b>Firms", "Acme", "It hired Bo.", "History", "Later d"]
