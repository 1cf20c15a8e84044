"""Choose the pairs across sentences that are worth the verifier's reading. Only its answer can make them facts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.features.featuriser import word_features
from pipeline.features.hashing import hash_texts, stem
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.bridges import find_bridges
from pipeline.learn.linear import LinearEstimator

_CUE_WEIGHT = 1.0  # in log odds, that the extractor gives a word on or beside a path


def score_bridges(
    shard: Shard,
    extractor: LinearEstimator,
    signatures: np.ndarray,
    statement_words: Sequence[Sequence[str]],
    explained: np.ndarray,
    priors: tuple[float, float],
) -> tuple[Candidates, np.ndarray]:
    """Candidates, and their scores for each relation: the first prior, the second for a list's item, or 0.

    A pair needs the relation's types, and a word of it in the later sentence or the lead-in. The later mention must
    not be `explained` by a fact within its own sentence, and no name there may have the type of the earlier one.
    """
    bridges, is_item = find_bridges(shard)
    (earlier, later), kind = bridges.pairs.T, shard.mentions.type
    has_rival = np.isin(shard.sentence[later].astype(np.int64) << 16 | kind[earlier], _subject_types(shard))
    open_ = is_item | ~(explained[later] | has_rival)
    pairs, is_item = bridges.pairs[open_], is_item[open_]
    if not len(pairs):
        return bridges[open_], np.zeros((0, len(signatures)), np.float32)
    sentences = shard.sentence[np.where(is_item, pairs[:, 0], pairs[:, 1])]
    cued = _cues(shard.tokens, sentences, extractor, statement_words)
    both_ways = Candidates(shard, np.concatenate([pairs, pairs[:, ::-1]]))
    fits = signatures[:, kind[both_ways.head], kind[both_ways.tail]].T
    scores = fits * np.tile(cued * np.where(is_item, priors[1], priors[0])[:, None], (2, 1))
    return both_ways[scores.any(axis=1)], scores[scores.any(axis=1)].astype(np.float32)


def _subject_types(shard: Shard) -> np.ndarray:
    """A key for each sentence and the type of each of its grammatical subjects and possessors."""
    rows = shard.tokens.dep.isin({*SUBJECTS, "poss"})[shard.mentions.root]
    return shard.sentence[rows].astype(np.int64) << 16 | shard.mentions.type[rows]


def _cues(
    tokens: Tokens, sentences: np.ndarray, extractor: LinearEstimator, statement_words: Sequence[Sequence[str]]
) -> np.ndarray:
    """Whether each of these has a word that the extractor takes for each relation, or that is in its statements."""
    content = np.flatnonzero(np.isin(tokens.sentence, sentences) & ~tokens.stop & tokens.word.map(str.isalpha))
    codes, column = np.unique(tokens.word.codes[content], return_inverse=True)
    words = [tokens.lower.values[code] for code in codes.tolist()]
    hashes = word_features(words)
    features = FeatureMatrix.from_hashes(np.arange(len(words) + 1) * hashes.shape[1], hashes.ravel())
    is_cue = extractor.decision_function(features) - extractor.biases_ > _CUE_WEIGHT
    stems = _stems(words)
    for relation, own in enumerate(statement_words):
        is_cue[:, relation] |= np.isin(stems, _stems(own))
    cells = np.ones(len(content), np.int32), (tokens.sentence[content], column)
    has_word = sparse.csr_array(cells, shape=(len(tokens.sentence_bounds) - 1, len(words)))
    return has_word[sentences] @ is_cue.astype(np.int32) > 0


def _stems(words: Sequence[str]) -> np.ndarray:
    return hash_texts(stem(word.lower(), strip_ending=True) for word in words)
