"""One entity however it is spelled, and two where two share a name."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.readers.build import build_knowledge
from pipeline.data.documents import Document
from pipeline.features.document import document_features
from pipeline.label.bridges import find_bridges
from pipeline.label.document_pairs import find_document_pairs
from pipeline.link.identity import look_up, new_entities, spelled_entities
from pipeline.link.kb_spellings import merge_kb_spellings
from pipeline.link.merging import merge_new_entities

ENTITIES = [
    ("mill", "Tarn Mill Corp", "ORG", ""),
    ("soren", "Søren Wałęsa", "PERSON", ""),
    ("nora", "Nora Jane Tessler", "PERSON", ""),
    ("rivers", "7 Hills Dairy", "ORG", ""),
    ("north", "Ashby", "PLACE", ""),
    ("south", "Ashby", "PLACE", ""),
    ("kent", "Kent", "PLACE", ""),
    ("boxer", "Tom Reed (boxer)", "PERSON", ""),
    ("poet", "Tom Reed (poet)", "PERSON", ""),
]
FACTS = [("south", "lies_in", "kent"), ("mill", "sold_for", "$32.5 million")]


@pytest.fixture
def entities(shard_of):
    """The id for the words of each mention."""

    def entities(text, title=""):
        shard, kb = shard_of([Document("d", text, title)], ENTITIES, FACTS)
        found = shard.mentions
        ids = look_up(found.entity, kb.entities, new_entities(found, np.arange(len(found)), shard.types))["id"]
        spans = zip(found.start_char, found.end_char, ids.fillna(""), strict=True)
        return {text[start:end]: id_ for start, end, id_ in spans}

    return entities


@pytest.mark.parametrize(
    ("name", "entity"),
    [
        ("Tarn Mill Corporation", "mill"),
        ("Tarn Mill Inc.", "mill"),
        ("Tarn Mill", "mill"),
        ("Tarn Mill GmbH", "new:tarnmillgmbh"),
        ("Soren Walesa", "soren"),
        ("Nora Tessler", "nora"),
        ("Nora J. Tessler", "nora"),
        ("Nora K. Tessler", "new:noraktessler"),
        ("7 Hills Dairy", "rivers"),
        ("B and Q Brands Inc", "new:bandqbrandsinc"),
        ("Orbit (Europe) Ltd", "new:orbiteuropeltd"),
    ],
)
def test_a_name_is_whole_and_finds_its_entity(entities, name, entity):
    assert entities(f"Last week {name} said that sales rose.") == {name: entity}


def test_what_comes_before_a_company_s_name_is_no_part_of_it(entities):
    found = entities("They met Ore.-based Central Loom Inc and Bolt Corp.")
    assert {"Central Loom Inc", "Bolt Corp."} <= found.keys()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("They bought Quill Services Inc of West Harbor Point today.", {"Quill Services Inc"}),
        ("Today Quill Tool Co Chairman Nora Tessler spoke.", {"Quill Tool Co", "Nora Tessler"}),
        ("They hired “Warley, Pinto and Cowan Inc” today.", {"Warley, Pinto and Cowan Inc"}),
        ("They hired <Otto's Bakery Inc> today.", {"Otto's Bakery Inc"}),
        ('They said "Quill Inc and Bolt Corp" today.', {"Quill Inc", "Bolt Corp"}),
        ("It was made there (Nora Tessler, Quill Inc) today.", {"Nora Tessler", "Quill Inc"}),
    ],
)
def test_the_edges_of_a_company_s_name(entities, text, names):
    assert names <= entities(text).keys()


def test_a_ticker_and_a_short_name_are_the_company(entities):
    found = entities("Quill Paper Works Inc <QPW> grew. Quill Paper hired a cook. Analysts like QPW.")
    assert found == dict.fromkeys(("Quill Paper Works Inc", "QPW", "Quill Paper"), "new:quillpaperworksinc")


def test_a_title_that_shortens_the_kb_s_name_is_that_entity(entities):
    assert set(entities("Nora Jane Tessler is a cook. She bakes.", "Nora Tessler").values()) == {"nora"}


@pytest.mark.parametrize("change", [str.upper, str.lower, lambda text: unicodedata.normalize("NFD", text)])
def test_a_new_name_is_written_as_in_ordinary_text(shard_of, change):
    shard, _ = shard_of([change("Last week Clara Müller said that she would leave the firm.")])
    assert shard.mentions.name[0] == "Clara Müller"


def test_a_headline_is_no_name(entities):
    found = entities("Winslade said that he would go.", "BOARD VOTES TO OUST WINSLADE")
    assert not any("board" in id_ for id_ in found.values())


def test_the_context_chooses_among_namesakes_or_the_name_is_held(entities):
    assert entities("The fair is in Ashby, Kent.")["Ashby"] == "south"
    assert entities("The crowd cheered Tom Reed, the boxer.")["Tom Reed"] == "boxer"
    assert entities("The crowd cheered Tom Reed in Ashby.") == {
        "Tom Reed": "ambiguous:tomreed",
        "Ashby": "ambiguous:ashby",
    }


def test_a_pronoun_agrees_with_its_antecedent(entities):
    found = entities("John Prewitt married Mary Tolland. She died in Venice.")
    assert found["She"] == found["Mary Tolland"] != found["John Prewitt"]


def test_a_relative_is_another_person(entities):
    found = entities("John Prewitt sang. Mrs Prewitt danced. His sister stayed at home. She read.")
    prewitts = [id_ for words, id_ in found.items() if id_ == "new:johnprewitt"]
    assert (len(prewitts), found["She"]) == (1, "")


def test_a_value_is_its_number_and_unit(entities):
    found = entities("It cost 32.5 mln dlrs, not $325 million or £32.5 million.")
    assert [id_ for words, id_ in found.items() if words != "It"] == [
        "$32.5 million",
        "money:325000000 USD",
        "money:32500000 GBP",
    ]


def test_documents_that_spell_a_new_name_differently_share_one_entity(shard_of):
    texts = [
        "Clara Winslade sang for Orbit Dredging Corp.",
        "Clara M. Winslade left Orbit Dredging Corporation in May.",
        "The Northern Canal Authority (NCA) met Peter A. Quillan and Peter B. Quillan.",
        "Officials at the NCA agreed.",
    ]
    shard, _ = shard_of(texts)
    _, merged = merge_new_entities(spelled_entities(shard.mentions, np.arange(len(shard.mentions)), shard.types))
    assert dict(zip(merged["name"], merged["aliases"], strict=True)) == {
        "Clara M. Winslade": "Clara Winslade",
        "Orbit Dredging Corporation": "Orbit Dredging Corp.",
        "Northern Canal Authority": "NCA",
        "Peter A. Quillan": "",
        "Peter B. Quillan": "",
    }


def test_a_table_s_own_spellings_are_merged():
    rows = [
        ("Acme Corp", "began", "1952-03-11"),
        ("Acme Corp", "cost", "$32.5 million"),
        ("ACME Corporation", "began", "11 March 1952"),
        ("Bolt Inc", "cost", "$325 million"),
        ("Bolt Inc", "owns", "Bolt Corp"),
        ("Model 1.5", "follows", "Model 15"),
        ("Acme GmbH", "owns", "Bolt Inc"),
    ]
    kb = merge_kb_spellings(build_knowledge(pd.DataFrame(rows, columns=["head", "relation", "tail"])))
    aliases = kb.aliases.assign(name=kb.entities["name"].array[kb.aliases["entity"]])
    assert sorted(map(sorted, aliases[["name", "alias"]].to_numpy().tolist())) == [
        ["11 March 1952", "1952-03-11"],
        ["ACME Corporation", "Acme Corp"],
    ]
    assert len(kb.facts) == len(rows) - 1


WORDS = "Acme Inc Corp Ltd Co and & of ( ) < > , . : - 's 3 1990 $ million May based Mrs his wife She Tom Reed Ashby\n"


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14).map(" ".join), min_size=1, max_size=4))
def test_any_words_give_mentions_in_order_and_pairs_within_documents(shard_of, texts):
    shard, _ = shard_of([Document("d", text, "Tom Reed") for text in texts], ENTITIES, FACTS)
    mentions, document = shard.mentions, shard.tokens.document
    assert (np.diff(mentions.first) >= 0).all()
    assert (mentions.first < mentions.end).all()
    assert (shard.tokens.sentence[mentions.first] == shard.tokens.sentence[mentions.end - 1]).all()
    merge_new_entities(spelled_entities(mentions, np.arange(len(mentions)), shard.types))
    for pairs in (find_bridges(shard).candidates, find_document_pairs(shard, np.ones((len(shard.types),) * 2, bool))):
        assert (document[mentions.first[pairs.head]] == document[mentions.first[pairs.tail]]).all()
    assert len(document_features(pairs)) == len(pairs)


def test_a_job_between_an_employer_and_a_person_is_no_part_of_a_name(entities):
    found = entities("It was written before the formation by Autodesk cofounder Mike Riddle.")
    assert "Mike Riddle" in found
