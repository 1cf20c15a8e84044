"""Pair up the entities of a document, whether or not they share a sentence."""

import numpy as np
import pandas as pd

from pipeline.data.arrays import ranges
from pipeline.data.candidates import Candidates
from pipeline.data.mentions import FREE
from pipeline.data.shard import Shard
from pipeline.data.values import KINDS
from pipeline.label.pairing import MAX_MENTIONS_APART


def find_document_pairs(shard: Shard, allowed: np.ndarray) -> Candidates:
    """One candidate for each ordered pair of entities whose types are `allowed[head, tail]`: their closest mentions.

    They are at most MAX_MENTIONS_APART mentions apart, or one of them is the document's subject.
    """
    mentions, sentence = shard.mentions, shard.sentence
    rows = np.flatnonzero(mentions.identified & (mentions.role == FREE))
    document = shard.tokens.document[mentions.first]

    places = np.arange(len(rows))
    reach = np.minimum(np.searchsorted(document[rows], document[rows], "right") - places - 1, MAX_MENTIONS_APART)
    near = np.column_stack([np.repeat(rows, reach), rows[ranges(places + 1, reach)]])
    # The subject is paired through its latest mention, or its first if there is none before.
    subjects = np.append(rows[is_subject(shard)[rows]], -1)
    latest = subjects[np.maximum(np.searchsorted(subjects[:-1], rows) - 1, 0)]
    pairs = np.concatenate([near, np.column_stack([latest, rows])[latest >= 0]])

    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    head, tail = pairs.T
    is_pair = (document[head] == document[tail]) & (mentions.entity[head] != mentions.entity[tail])
    pairs = pairs[is_pair & allowed[mentions.type[head], mentions.type[tail]]]
    head, tail = pairs.T
    pairs = pairs[np.lexsort((abs(mentions.first[head] - mentions.first[tail]), abs(sentence[head] - sentence[tail])))]
    entities = pd.DataFrame(entity_in_document(shard)[pairs])
    return Candidates(shard, pairs[~entities.duplicated().to_numpy()])


def rows_among(pairs: np.ndarray, document_pairs: Candidates) -> np.ndarray:
    """For each pair of mentions, the one of `document_pairs` that has the same entities, or -1."""
    entity = entity_in_document(document_pairs.shard)
    wanted, listed = (entity[both[:, 0]] << 32 | entity[both[:, 1]] for both in (pairs, document_pairs.pairs))
    return pd.Index(listed).get_indexer(wanted)


def entity_in_document(shard: Shard) -> np.ndarray:
    """A number for each mention, which those of one entity in one document share."""
    document = shard.tokens.document[shard.mentions.first].astype(np.int64)
    return pd.factorize(pd.factorize(shard.mentions.entity)[0] << 32 | document)[0]


def is_subject(shard: Shard) -> np.ndarray:
    """Which mentions are of the entity that their document is about: the first that it names, values aside."""
    mentions, entity = shard.mentions, entity_in_document(shard)
    is_value = np.isin(shard.types, KINDS)[mentions.type]
    rows = np.flatnonzero(mentions.identified & ~is_value)
    document = shard.tokens.document[mentions.first[rows]]
    return np.isin(entity, entity[rows[np.diff(document, prepend=-1) > 0]])
