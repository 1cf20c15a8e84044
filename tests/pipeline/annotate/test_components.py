"""A user's own spaCy pipeline gives irmie what it gives the user."""

import pytest
import spacy

from kb.errors import IrmieError
from pipeline.annotate.parse import annotate, load
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.data.documents import Document

TEXT = "Maria Tolland of New South Wales sells hempen ropes to Harbex Systems."
BY_LEMMA = [{"label": "PRODUCT", "pattern": [{"LOWER": "hempen"}, {"LEMMA": "rope"}]}]


def add_span_ruler(nlp):
    ruler = nlp.add_pipe("span_ruler", config={"annotate_ents": True, "overwrite": False})
    ruler.add_patterns([{"label": "PRODUCT", "pattern": "hempen ropes"}])


def add_lemma_pattern_and_merge(nlp):
    nlp.add_pipe("entity_ruler", before="ner").add_patterns(BY_LEMMA)
    nlp.add_pipe("merge_entities")


def add_tag_rule(nlp):
    nlp.get_pipe("attribute_ruler").add([[{"LOWER": "ropes"}]], {"TAG": "NNPS"})


@pytest.mark.parametrize(
    ("customise", "expected"),
    [
        (add_span_ruler, ("ropes", "NNS", "PRODUCT")),
        (add_lemma_pattern_and_merge, ("hempen ropes", "NNS", "PRODUCT")),
        (add_tag_rule, ("ropes", "NNPS", "")),
    ],
)
def test_rules_and_merges(customise, expected, tmp_path):
    theirs = spacy.load(locate(DEFAULT_PIPELINE))
    customise(theirs)
    theirs.to_disk(tmp_path)
    given = TEXT.replace("South ", "South  ")
    tokens = annotate([Document("a", given), Document("b", TEXT.upper())], load(tmp_path))
    rows = range(len(doc := theirs(TEXT)))
    ours = [(tokens.word[row], tokens.tag[row], tokens.entity[row], tokens.dep[row], tokens.head[row]) for row in rows]
    assert ours == [(word.text, word.tag_, word.ent_type_, word.dep_, word.head.i) for word in doc]
    assert expected in [row[:3] for row in ours]
    assert [given[tokens.start[row] : tokens.end[row]].replace("  ", " ") for row in rows] == [w.text for w in doc]


def test_the_stock_pipeline_runs_only_its_networks(nlp):
    assert nlp.pipe_names == ["tok2vec", "tagger", "parser", "ner"]


def test_a_component_that_is_not_installed_is_named(tmp_path):
    blank = spacy.blank("en")
    blank.add_pipe("merge_entities")
    blank.to_disk(tmp_path)
    config = tmp_path / "config.cfg"
    config.write_text(config.read_text().replace("merge_entities", "find_ropes"))
    with pytest.raises(IrmieError, match=r"find_ropes.*install them"):
        load(tmp_path)
