"""Features that tell the type of a name that the KB lacks: its first and last words, and the words around it.

They are counted on the KB's names and on the names and pronouns in a sample of the corpus, and weighed as in naive
Bayes. So a surname that NER calls a company is still a person where it speaks.
"""

import numpy as np
import pandas as pd

from pipeline.data.arrays import find
from pipeline.data.tokens import Tokens
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import MAIN_TYPES, Lexicon
from pipeline.link.roots import span_roots

FIRST_WORD, LAST_WORD, GOVERNOR, TWO_GOVERNORS, WORD_BEFORE, WORD_AFTER = range(6)
_WEIGHTS = np.array([1.0, 1.0, 0.7, 0.5, 0.4, 0.3], np.float32)  # of those six, which are not independent
_PSEUDO_COUNT, _NOISE = 0.4, 0.005  # added to each count: a constant, and this share of the feature's total
_MIX = np.uint64(0xD6E8FEB86659FD93)


def word_features(keys: np.ndarray, template: int) -> np.ndarray:
    return keys * _MIX + np.uint64(template + 1)


def span_features(tokens: Tokens, keys: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """One row a span and one column a template; 0 where the span has no such feature. `keys` is by token."""
    root = span_roots(tokens.head, first, end)
    dep = name_keys(tokens.dep.values)[0][tokens.dep.codes]
    governor = tokens.head[root]
    has_two_governors = (governor != tokens.head[governor]) & ~tokens.dep.isin({"poss"})[root]
    has_word_before = tokens.sentence[first - 1] == tokens.sentence[first]
    columns = {
        FIRST_WORD: keys[first],
        LAST_WORD: keys[end - 1],
        GOVERNOR: keys[governor] * _MIX + dep[root],
        TWO_GOVERNORS: (keys[tokens.head[governor]] * _MIX + keys[governor]) * has_two_governors,
        WORD_BEFORE: keys[first - 1] * has_word_before,
        WORD_AFTER: np.append(keys, np.uint64(0))[end],
    }
    return np.column_stack([word_features(column, template) * (column > 0) for template, column in columns.items()])


def learn_odds(features: np.ndarray, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct features, sorted, and their log odds for each of the main types."""
    codes, distinct = pd.factorize(features[features > 0], sort=True)
    cells = codes * MAIN_TYPES + types[features > 0]
    counts = np.bincount(cells, minlength=MAIN_TYPES * len(distinct)).reshape(-1, MAIN_TYPES)
    sizes = counts.sum(axis=0) + 1
    counts = counts * np.sqrt(sizes.min() / sizes)  # so that the commonest type does not claim every feature
    odds = np.log(counts + _PSEUDO_COUNT + _NOISE * counts.sum(axis=1, keepdims=True))
    return distinct, (odds - odds.mean(axis=1, keepdims=True)).astype(np.float32)


def type_odds(lexicon: Lexicon, features: np.ndarray) -> np.ndarray:
    """Log odds of each of the main types, for each row of features."""
    found = find(lexicon.feature_keys, features.ravel()).reshape(features.shape)
    total = np.zeros((len(features), MAIN_TYPES), np.float32)
    for column, weight in zip(found.T, _WEIGHTS, strict=False):
        total[column >= 0] += weight * lexicon.feature_odds[column[column >= 0]]
    return total
