from itertools import permutations

import numpy as np

from pipeline.data.candidates import Candidate, Candidates
from pipeline.data.documents import Document, Mark
from pipeline.label.lists import find_lists
from pipeline.label.pairing import MAX_MENTIONS_APART, find_candidates, paired_in_part
from pipeline.link.lexicon import ORG, PERSON

ENTITIES = [
    *((name, name, "PERSON", "") for name in ("Maria Tolland", "John Prewitt")),
    *((name, name, "ORG", "") for name in ("Harbex Systems", "Calder Mills")),
    *((name, name, "PLACE", "") for name in ("Oslo", "Leeds", "Lyon")),
]


def test_candidates_are_the_ordered_pairs_of_different_entities_in_a_sentence(shard_of):
    texts = ["Maria Tolland sold her share of Harbex Systems in Oslo. John Prewitt left Leeds.", "Lyon is large."]
    shard, _ = shard_of(texts, ENTITIES)
    sentence, entity = [0, 0, 0, 0, 1, 1, 2], [0, 0, 1, 2, 3, 4, 5]
    wanted = [[a, b] for a, b in permutations(range(7), 2) if sentence[a] == sentence[b] and entity[a] != entity[b]]
    assert find_candidates(shard).pairs.tolist() == wanted
    allowed = np.zeros((len(shard.types),) * 2, bool)
    allowed[PERSON, ORG] = True
    assert find_candidates(shard, allowed).pairs.tolist() == [[0, 2], [1, 2]]


def test_a_marked_pair_is_the_only_candidate_whatever_its_types(shard_of):
    text = "Maria Tolland met John Prewitt in Oslo."
    shard, _ = shard_of([Document("d", text, marks=(Mark(34, 38), Mark(0, 13)), single_pair=True)], ENTITIES)
    for allowed in (None, np.zeros((len(shard.types),) * 2, bool)):
        assert shard.mentions.start_char[find_candidates(shard, allowed).pairs].tolist() == [[34, 0]]


def test_names_of_a_kind_form_a_list(shard_of):
    shard, _ = shard_of(
        ["In Oslo, Maria Tolland and John Prewitt spoke of Leeds, Lyon and Oslo.", "Lyon is large."], ENTITIES
    )
    assert find_lists(shard).tolist() == [0, 1, 1, 2, 2, 2, 3]


def test_a_crowded_sentence_is_paired_in_part_and_reported(shard_of):
    count = MAX_MENTIONS_APART + 5
    marks = tuple(Mark(6 * i, 6 * i + 4, f"e{i}") for i in range(count))
    shard, _ = shard_of(["Oslo is far from Leeds.", Document("d", "mill, " * count, marks=marks)], ENTITIES)
    near = [[a, b] for a, b in permutations(range(2, count + 2), 2) if abs(a - b) <= MAX_MENTIONS_APART]
    assert find_candidates(shard).pairs.tolist() == [[0, 1], [1, 0], *near]
    documents = [Document("plain", ""), Document("crowded", "")]
    assert [skipped.source for skipped in paired_in_part(shard, documents)] == ["crowded"]


def test_the_evidence_spans_the_sentences_of_both_mentions(shard_of):
    text = "It rained. Maria Tolland left Oslo. So did John Prewitt. It snowed."
    shard, _ = shard_of(["Lyon is large.", text], ENTITIES)
    maria, oslo, john = (
        np.flatnonzero(shard.mentions.start_char == text.index(word))[0] for word in ("Ma", "Os", "Jo")
    )
    within, across = Candidates(shard, np.array([[oslo, maria], [john, oslo]]))
    assert within == Candidate(document=1, head=(30, 34), tail=(11, 24), evidence=(11, 35))
    assert text[slice(*across.evidence)] == "Maria Tolland left Oslo. So did John Prewitt."
