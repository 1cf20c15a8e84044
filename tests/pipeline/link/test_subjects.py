"""Documents with a title, and KBs that give short names."""

import numpy as np
import pytest

from pipeline.data.documents import Document
from pipeline.link.identity import look_up, new_entities


@pytest.fixture
def read(shard_of):
    """(text, entity id, type) for each mention of one document."""

    def read(text, title="", facts=(), entities=()):
        shard, kb = shard_of([Document("d", text, title)], entities, facts)
        found = shard.mentions
        ids = look_up(found.entity, kb.entities, new_entities(found, np.arange(len(found)), shard.types))["id"]
        spans = zip(found.start_char, found.end_char, ids.fillna(""), found.type, strict=True)
        return [(text[start:end], id_, shard.types[kind]) for start, end, id_, kind in spans]

    return read


def ids(mentions):
    return {text: id_ for text, id_, _ in mentions}


@pytest.mark.parametrize("under", ["\n\n", "\r\n\r\n", "\n=====\n\n"])
@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Ilse Varnell", "Ilse Marit Varnell (born 1969) is a cook. She bakes."),
        ("Tarn 200", "The Tarn 200 is a tractor that Quill Inc. built. The tractor sold well."),
    ],
)
def test_a_heading_does_not_change_how_the_text_under_it_is_read(read, title, under, body):
    alone = read(body, title)
    assert read(title + under + body, title)[-len(alone) :] == alone


@pytest.mark.parametrize("name", ["Quill Paper Inc.", "Quill Paper, Inc.", "Quill Paper Works Corporation"])
def test_the_title_is_the_firm_that_opens_the_text(read, name):
    found = ids(read(f"{name} is a maker of cards. It grew. The company hired a cook.", "Quill Paper"))
    assert found == dict.fromkeys((name, "It", "company"), "new:quillpaper")


def test_a_title_of_one_word_is_a_name_though_ner_misses_it(read):
    found = read("Drizzle is a board game. It sold well. Drizzle was made in a shed.", "Drizzle (game)")
    assert [id_ for _, id_, _ in found] == ["new:drizzle"] * 3


def test_what_is_called_it_is_no_person(read):
    found = read("Dylan is a programming language. It is small.", "Dylan")
    assert {(id_, kind == "PERSON") for _, id_, kind in found} == {("new:dylan", False)}
    assert read("Henry Varnell wrote a book. It sold well.", "Henry Varnell")[0][2] == "PERSON"


def test_a_product_does_not_take_the_short_name_of_its_maker(read):
    text = "The Quill Rocket is a bicycle made by Quill Cycles Ltd. in Leeds. In 1990 Quill hired a cook."
    assert ids(read(text, "Quill Rocket"))["Quill"] == "new:quillcyclesltd"


def test_a_forename_does_not_take_the_short_name_of_a_firm(read):
    text = "Morgan Cycles Inc. makes bicycles. It hired Morgan Tessler. Morgan was sold in 1990."
    assert ids(read(text))["Morgan"] == "new:morgancyclesinc"


FACTS = [("Quill", "run_by", "Nora Tessler"), ("Quill", "lies_in", "San Jose, CA"), ("Bolt", "lies_in", "Leeds")]


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("Nora Tessler runs Quill Corporation.", "Quill Corporation", "Quill"),
        ("Nora Tessler runs Quill Paper Inc. Last year Quill grew.", "Quill Paper Inc.", "Quill"),
        ("Nora Tessler runs Quill Paper Inc.", "Quill Paper Inc.", "new:quillpaperinc"),
        ("Tom Reed runs Quill Paper Inc. Last year Quill grew.", "Quill Paper Inc.", "new:quillpaperinc"),
        ("Nora Tessler runs Quill Paper Inc. and Quill Ink Ltd. Quill grew.", "Quill Paper Inc.", "new:quillpaperinc"),
        ("Quill has a mill in San Jose, near Leeds.", "San Jose", "San Jose, CA"),
        ("Bolt has a mill in San Jose, near Leeds.", "San Jose", "new:sanjose"),
    ],
)
def test_a_short_name_in_the_kb_is_the_fuller_one_beside_its_neighbour(read, text, name, entity):
    assert ids(read(text, facts=FACTS))[name] == entity


def test_a_lone_word_that_ner_calls_a_person_has_the_type_of_its_role(read):
    facts = [("Nora Tessler", "wrote", "Dylan"), ("Tom Reed", "wrote", "Quill Corp"), ("Tom Reed", "wrote", "Bolt Inc")]
    text = "Nora Tessler met Tom Reed at Quill Corp and at Bolt Inc. Dylan is a programming language."
    assert ("Dylan", "Dylan", "ORG") in read(text, facts=facts)
