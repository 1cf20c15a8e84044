"""Features of two entities in a whole document: where each stands, how it is spoken of, and their shared sentences."""

import numpy as np
import pandas as pd

from pipeline.data.arrays import ranges
from pipeline.data.candidates import Candidates
from pipeline.data.mentions import NAMED
from pipeline.data.shard import Shard
from pipeline.features.featuriser import featurise, shard_symbols
from pipeline.features.hashing import hash_columns
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.document_pairs import entity_in_document, is_subject, rows_among
from pipeline.label.pairing import find_candidates

_MENTIONS = 4  # of an entity, the first whose surroundings count
_HALF = np.uint64(32)  # bits. A cell has its row in the upper half, and its feature in the lower
_STEPS = np.array([1, 2, 3, 5, 9, 17, 33])  # counts and distances are known only as far as these


def document_features(candidates: Candidates) -> FeatureMatrix:
    shard, count = candidates.shard, len(candidates)
    entity, subject = entity_in_document(shard), is_subject(shard)
    rows, hashes = list[np.ndarray](), list[np.ndarray]()

    def add(row: np.ndarray, *columns: np.ndarray | int) -> None:
        rows.append(row)
        hashes.append(np.broadcast_to(hash_columns(len(hashes), *columns), len(row)))

    every, (head, tail) = np.arange(count), candidates.pairs.T
    for columns in _pair_columns(candidates, entity, subject):
        add(every, *columns)

    # The first mentions of each entity, in runs.
    order = np.argsort(entity, kind="stable")
    sizes = np.bincount(entity)
    surroundings, kind = _surroundings(shard), shard_symbols(shard)[0].type
    for own, other in ((head, tail), (tail, head)):
        taken = np.minimum(sizes[entity[own]], _MENTIONS)
        row, mention = np.repeat(every, taken), order[ranges((sizes.cumsum() - sizes)[entity[own]], taken)]
        for column in surroundings:
            add(row, column[mention])
            add(every, column[own], subject[other], kind[other])

    shared_rows, shared_hashes = _shared_sentences(candidates)
    all_hashes = np.append(np.concatenate(hashes) >> _HALF, shared_hashes)
    cells = np.sort(pd.unique(np.concatenate([*rows, shared_rows]).astype(np.uint64) << _HALF | all_hashes))
    return FeatureMatrix.from_hashes(np.searchsorted(cells >> _HALF, np.arange(count + 1)), cells.astype(np.uint32))


def _shared_sentences(candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """A row and a hash for each fine feature of each sentence that names both of a candidate's entities."""
    within = find_candidates(candidates.shard)
    row = rows_among(within.pairs, candidates)
    features = featurise(within[row >= 0], "fine")
    return np.repeat(row[row >= 0], np.diff(features.counts.indptr)), features.hashes[features.counts.indices]


def _pair_columns(candidates: Candidates, entity: np.ndarray, subject: np.ndarray) -> list[tuple]:
    shard, (head, tail) = candidates.shard, candidates.pairs.T
    tokens, sentence, kind = shard.tokens, shard.sentence, shard_symbols(shard)[0].type
    document = tokens.document[shard.mentions.first]
    first_mention = np.unique(entity, return_index=True)[1][entity]
    opens_at = _step(sentence[first_mention] - tokens.sentence[np.searchsorted(tokens.document, document)])
    last_sentence = tokens.sentence[np.searchsorted(tokens.document, document, side="right") - 1]
    ends_at = _step(last_sentence - pd.Series(sentence).groupby(entity).transform("max").to_numpy())
    mentions = _step(np.bincount(entity)[entity])
    rank = _step(pd.Series(-np.bincount(entity)[entity]).groupby([document, kind]).rank(method="dense").to_numpy())
    rivals = _step(pd.Series(entity).groupby([document, kind]).transform("nunique").to_numpy())

    present = pd.DataFrame({"entity": entity, "sentence": sentence}).drop_duplicates()
    pairs = pd.DataFrame({"row": np.arange(len(head)), "entity": entity[head], "tail": entity[tail]})
    shared = pairs.merge(present).drop(columns="entity").merge(present.rename(columns={"entity": "tail"}))
    together = _step(np.bincount(shared["row"], minlength=len(head)))
    apart, order = _step(abs(sentence[head] - sentence[tail])), head < tail
    types = kind[head], kind[tail]
    return [
        types,
        (apart, order),
        (apart, order, _step(abs(head - tail))),
        (together,),
        (subject[head], subject[tail], apart > 0),
        (subject[head], subject[tail], *types),
        (opens_at[head] == 0, opens_at[tail] == 0, apart > 0),
        (ends_at[head] < 2, ends_at[tail] < 2),
        (rank[head] < 2, rank[tail] < 2, together > 0),
        *((column[side],) for column in (opens_at, ends_at, mentions, rank, rivals) for side in (head, tail)),
        # Which entity it is, under whatever name. Twice over, so that this is penalised less than a word.
        *((shard.mentions.entity[side],) for side in (head, tail) * 2),
    ]


def _surroundings(shard: Shard) -> list[np.ndarray]:
    """For each mention: its name's ends, its neighbours, its governors, and what it is said to be."""
    text, tokens = shard_symbols(shard)[0], shard.tokens
    word, root = np.append(text.masked_stem, [0, 0]), text.root
    governor = tokens.head[root]
    is_named = text.form == NAMED
    predicate = np.zeros(len(tokens), np.int64)
    nouns = np.flatnonzero(tokens.dep.isin({"attr"}))
    predicate[tokens.head[nouns]] = text.stem[nouns]
    return [
        text.word[text.first] * is_named,
        text.word[text.end - 1] * is_named,
        word[text.first - 1],
        hash_columns(word[text.first - 2], word[text.first - 1]),
        word[text.end],
        hash_columns(text.dep[root], word[governor]),
        hash_columns(word[governor], word[tokens.head[governor]]),
        predicate[governor],
    ]


def _step(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(_STEPS, values, side="right")
