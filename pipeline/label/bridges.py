"""Pairs across sentences, where a sentence lacks the name that it is about.

"Acme is a bakery. The mill stands in Leeds" has no Acme in its second sentence, and a list's item has none of the
names in its lead-in.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.mentions import FREE, NAMED
from pipeline.data.shard import Shard
from pipeline.data.tokens import SUBJECTS
from pipeline.label.document_pairs import entity_in_document, is_subject

_ITEM_TOKENS = 25
_SUBJECT_REACH = 8  # sentences after the latest mention of the document's subject
_CLOSING = {".", "!", "?", ":"}


class Bridges(NamedTuple):
    """The head of each candidate is the earlier mention. Either way round may be a fact."""

    candidates: Candidates
    is_item: np.ndarray  # whether the later mention opens an item of a list, and the earlier is in its lead-in


def find_bridges(shard: Shard) -> Bridges:
    mentions, sentence, entity = shard.mentions, shard.sentence, entity_in_document(shard)
    rows = np.flatnonzero(mentions.identified & (mentions.role == FREE))
    table = pd.DataFrame({"row": rows, "sentence": sentence[rows]})
    named = table[mentions.form[rows] == NAMED]

    lead_in = _lead_ins(shard)
    items = named.drop_duplicates("sentence").assign(sentence=lambda own: lead_in[own["sentence"]])
    listed = table.merge(items, on="sentence")[["row_x", "row_y"]].to_numpy()

    # What a sentence goes on about is the last one's subject, or the document's.
    topics = table[shard.tokens.dep.isin(SUBJECTS)[mentions.root[rows]]].drop_duplicates("sentence")
    after_topic = topics.assign(sentence=topics["sentence"] + 1).merge(named, on="sentence")
    subjects = table[is_subject(shard)[rows]]
    after_subject = pd.merge_asof(
        named, subjects, on="sentence", tolerance=_SUBJECT_REACH, suffixes=("_y", "_x")
    ).dropna()
    others = pd.concat([after_topic, after_subject])[["row_x", "row_y"]].to_numpy(int)

    pairs = np.concatenate([listed, others]).reshape(-1, 2)
    earlier, later = pairs.T
    document = shard.tokens.document[mentions.first]
    is_named_there = np.isin(entity[earlier] << 32 | sentence[later], entity << 32 | sentence)
    kept = (document[earlier] == document[later]) & ~is_named_there
    kept &= ~pd.DataFrame({"earlier": entity[earlier], "later": later}).duplicated().to_numpy()
    return Bridges(Candidates(shard, pairs[kept]), (np.arange(len(pairs)) < len(listed))[kept])


def _lead_ins(shard: Shard) -> np.ndarray:
    """For each sentence, the one that ends in a colon above the list that it is an item of, or -1."""
    tokens, bounds = shard.tokens, shard.tokens.sentence_bounds
    last, numbers = bounds[1:] - 1, np.arange(len(bounds) - 1)
    is_marked = tokens.word.map(lambda word: word in "-*•–—·" or word.rstrip(".)").isdecimal())[bounds[:-1]]
    has_verb = np.bincount(tokens.sentence, tokens.tag.isin({"VBD", "VBZ", "VBP", "MD"}), len(numbers)) > 0
    is_item = (is_marked | ~has_verb | ~tokens.word.isin(_CLOSING)[last]) & (np.diff(bounds) <= _ITEM_TOKENS)
    opens_list = tokens.word.isin({":"})[last]
    above = np.maximum.accumulate(np.where(is_item & ~opens_list, 0, numbers))
    return np.where(opens_list[above] & (above < numbers), above, -1)
