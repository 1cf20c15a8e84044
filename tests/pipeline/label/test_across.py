"""Pairs that need not share a sentence."""

from itertools import product

import numpy as np

from pipeline.label.bridges import find_bridges
from pipeline.label.document_pairs import find_document_pairs

TEXT = "Clara Winslade is a cook. Peter Quillan lives in Paris. It rained. Nora Tessler left Berlin for Rome."


def words(candidates, text):
    return [(text[slice(*one.head)], text[slice(*one.tail)]) for one in candidates]


def test_document_pairs_are_those_of_a_brute_force_search(shard_of, monkeypatch):
    monkeypatch.setattr("pipeline.label.document_pairs.MAX_MENTIONS_APART", 2)
    shard, _ = shard_of([TEXT, "Tom Reed sang."])
    mentions = shard.mentions
    rows = np.flatnonzero(mentions.identified & (shard.tokens.document[mentions.first] == 0))
    close = {
        (mentions.entity[a], mentions.entity[b])
        for (i, a), (j, b) in product(enumerate(rows), repeat=2)
        if mentions.entity[a] != mentions.entity[b] and (abs(i - j) <= 2 or 0 in (a, b))
    }
    found = find_document_pairs(shard, np.ones((len(shard.types),) * 2, bool))
    assert sorted(zip(*found.entities, strict=True)) == sorted(close)
    assert ("Rome", "Clara Winslade") in words(found, TEXT)
    assert ("Rome", "Paris") not in words(found, TEXT)


def test_a_list_s_items_are_paired_with_its_lead_in_and_not_with_each_other(shard_of):
    text = "Acme Corp owns these firms:\n- Bolt Inc\n- Quill Paper Ltd\n\nThe weather in Paris was fine."
    bridges, is_item = find_bridges(shard_of([text])[0])
    assert words(bridges[is_item], text) == [("Acme Corp", "Bolt Inc"), ("Acme Corp", "Quill Paper Ltd")]
    assert words(bridges[~is_item], text) == [("Acme Corp", "Paris")]


def test_no_bridge_crosses_documents_or_repeats_a_pair_within_a_sentence(shard_of):
    shard, _ = shard_of(["Acme Corp owns these firms:", "Bolt Inc", "Acme Corp grew. Acme Corp left Paris."])
    assert len(find_bridges(shard).candidates) == 0
