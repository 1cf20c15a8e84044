from itertools import compress

import numpy as np
import pytest

from pipeline.data.documents import Document, Mark
from pipeline.link.false_names import names_nothing
from pipeline.link.identity import entities_of, look_up, new_entities
from pipeline.link.lexicon import untyped_lexicon
from pipeline.link.span_table import Spans
from pipeline.link.words import describe_words

ENTITIES = [
    ("maria", "Maria Tolland", "PERSON", "Tolland"),
    ("john", "John Prewitt", "PERSON", ""),
    ("harbex", "Harbex Systems", "ORG", "Blue Heron Labs"),
    ("board", "Northern Canal Authority", "ORG", ""),
    ("france", "France", "PLACE", "fr"),
    ("apple", "Apple Inc.", "ORG", "apple"),
    ("york", "York", "PLACE", ""),
    ("university", "York University", "ORG", ""),
    ("malmo", "Malmö", "PLACE", ""),
    ("bank1", "Ostrava Credit Bank", "ORG", "Crestbank"),
    ("bank2", "Ontario Credit Bank", "ORG", "Crestbank"),
    ("acid", "valeric acid", "chemical", ""),
    ("drug", "tolvexamine", "chemical", ""),
]
# Types and common words are learned from the corpus, so one sentence alone is not enough.
BACKGROUND = """Maria Tolland was born in France and lives in York. John Prewitt said that he grew up in Malmö.
Ysolde Quarrender said that she works for Apple Inc. in France. The students of York University live in York.
Shares of Harbex Systems fell. A loan from Ostrava Credit Bank saved the Northern Canal Authority."""


@pytest.fixture
def mentions(shard_of):
    """(text, entity id or None) for each mention of one document."""

    def mentions(text, title="", marks=()):
        shard, kb = shard_of([Document("d", text, title, marks), BACKGROUND], ENTITIES)
        found = shard.mentions
        ids = look_up(found.entity, kb.entities, new_entities(found, np.arange(len(found)), shard.types))["id"]
        spans = zip(found.start_char, found.end_char, ids, strict=True)
        own = compress(spans, shard.tokens.document[found.first] == 0)
        return [(text[start:end], name if isinstance(name, str) else None) for start, end, name in own]

    return mentions


def test_names_and_aliases_link_whatever_their_accents_and_spacing(mentions):
    found = mentions("Maria  Tolland moved Blue Heron Labs to Malmo.")
    assert found == [("Maria  Tolland", "maria"), ("Blue Heron Labs", "harbex"), ("Malmo", "malmo")]


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("The ticket cost 20 fr at the door.", {"france"}),
        ("John Prewitt ate an apple on the train.", {"apple"}),
        ("Tolland scored twice in the second half.", {"maria"}),
        ("Peter Tolland scored twice. Tolland was then sent off.", {"maria"}),
        ("John Prewitt borrowed the money from Crestbank.", {"bank1", "bank2"}),
    ],
)
def test_junk_and_ambiguous_aliases_make_no_link(mentions, text, wrong):
    assert not wrong & {entity for _, entity in mentions(text)}


@pytest.mark.parametrize(("name", "entity"), [("Ostrava Credit Bank", "bank1"), ("Ontario Credit Bank", "bank2")])
def test_the_document_settles_an_ambiguous_alias(mentions, name, entity):
    assert dict(mentions(f"{name} opened in May. John Prewitt later joined Crestbank."))["Crestbank"] == entity


def test_a_name_inside_a_longer_one_is_no_mention(mentions):
    assert mentions("York University is not in York.") == [("York University", "university"), ("York", "york")]
    assert "york" not in dict(mentions("John Prewitt flew to New York.")).values()


def test_the_dictionary_finds_types_that_ner_does_not_know(shard_of):
    shard, kb = shard_of(["The liver turns tolvexamine into valeric acid within an hour."], ENTITIES)
    assert kb.entities["id"][shard.mentions.entity].tolist() == ["drug", "acid"]
    assert [shard.types[kind].lower() for kind in shard.mentions.type] == ["chemical"] * 2


def test_a_surname_goes_back_to_the_full_name(mentions):
    found = dict(mentions("John Prewitt met Clara Winslade in York. Later Prewitt hired Winslade."))
    assert (found["Prewitt"], found["Winslade"]) == ("john", "new:clarawinslade")


@pytest.mark.parametrize("gloss", [" (NCA)", ""])
def test_an_acronym_goes_back_to_the_full_name(mentions, gloss):
    found = mentions(f"The Northern Canal Authority{gloss} met in May. John Prewitt then left the NCA.")
    assert found[-1] == ("NCA", "board")


def test_pronouns_go_to_the_subject(mentions):
    found = dict(mentions("Maria Tolland lives in York. She sold her house. Harbex Systems grew. It hired a cook."))
    assert (found["She"], found["her"], found["It"]) == ("maria", "maria", "harbex")


def test_the_title_is_the_subject(mentions):
    found = dict(mentions("She was born in York. In 1990 Tolland left.", title="Maria Tolland (engineer)"))
    assert (found["She"], found["Tolland"]) == ("maria", "maria")


def test_a_pronoun_without_antecedent_is_a_mention_with_no_entity(mentions):
    assert mentions("She was born in York.") == [("She", None), ("York", "york")]


def test_nothing_is_resolved_across_documents(shard_of):
    shard, _ = shard_of(["Maria Tolland sang.", "She sang.", "She danced."], ENTITIES)
    assert shard.mentions.identified.tolist() == [True, False, False]
    assert len(set(shard.mentions.entity)) == 3


def test_a_mark_keeps_its_span_and_its_entity(mentions):
    found = mentions("The lender sued the old mill.", marks=(Mark(4, 10, "bank2"), Mark(20, 28, "m7")))
    assert found == [("lender", "bank2"), ("old mill", "m7")]


def test_a_new_entity_is_the_same_whatever_the_text_and_the_kb(shard_of):
    seen = []
    for texts, entities in [(["Clara Winslade sang."], []), (["It rained.", "We met Clára Winslade."], ENTITIES)]:
        shard, kb = shard_of(texts, entities)
        new = new_entities(shard.mentions, np.arange(len(shard.mentions)), shard.types)
        assert entities_of(new["id"], kb.entities["id"]).tolist() == new["entity"].tolist()
        seen.append(new[["id", "entity"]].to_numpy().tolist())
    assert seen[0] == seen[1]
    assert [name for name, _ in seen[0]] == ["new:clarawinslade"]


@pytest.mark.parametrize("junk", ["Ph.D.", "PhD", "B.S.", "M.Sc.", "MBA", "Bachelor of Arts"])
def test_a_degree_is_no_name(mentions, junk):
    found = mentions(f"Maria Tolland took a {junk} at York University.")
    assert [id_ for _, id_ in found] == ["maria", "university"]


def test_initials_are_no_degree(mentions):
    assert ("M.S. Rao", "new:msrao") in mentions("Maria Tolland met M.S. Rao in France.")


def test_a_degree_that_the_kb_has_is_linked(shard_of):
    shard, kb = shard_of(["Ysolde Quarrender took a Ph.D. in 1990."], [("phd", "Ph.D.", "", "")])
    assert "phd" in kb.entities["id"].iloc[shard.mentions.entity[shard.mentions.entity >= 0]].tolist()


@pytest.mark.parametrize(
    ("text", "name", "is_false"),
    [
        ("We met Dr. Lee today.", "Dr.", True),
        ("We met Acme, Inc. today.", "Inc.", True),
        ('We met Tom "Ace" Lee today.', 'Ace" Lee', True),
        ('We met Tom "Ace" Lee today.', 'Tom "Ace" Lee', False),
        ("We met Dr. Lee today.", "Dr. Lee", False),
        ("We met MS today.", "MS", False),
    ],
)
def test_what_names_nothing(shard_of, text, name, is_false):
    shard, kb = shard_of([text])
    start = text.index(name)
    span = Spans.of(1, start_char=start, end_char=start + len(name)).at_tokens([0], shard.tokens)
    words = describe_words(shard.tokens, untyped_lexicon(kb))
    assert names_nothing(span, shard.tokens, words).tolist() == [is_false]
