"""Tell terms from other phrases.

Two logistic regressions learn a type's known names against random phrases: one from what a phrase means, and one from
the words around it. A third weighs those, as they judge names that they did not see, with the phrase's shape.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.data.arrays import find
from pipeline.data.tokens import Tokens
from pipeline.terms.encoder import WIDTH, embed
from pipeline.terms.phrases import Usage, find_phrases

MIN_NAMES = 5  # entities of a type that the text names
_OTHERS, _MIN_OTHERS, _FOLDS = 6_000, 20, 4
_TOTAL_WEIGHT = 100  # of the names, and of the other phrases. So the log odds are those of an even chance
_TERM, _SURE_TERM = 1.25, 2.5  # log odds
_LONGER = 0.5  # log odds that each token adds, where phrases overlap
# A KB with so many of the text's names, and this share of its sure terms, is so full that the rest are mostly errors.
_MANY_NAMES, _COMPLETE = 200, 0.45
_MAX_STRETCH = 4
_NEVER = -10.0


class TermFinder(NamedTuple):
    """The last axis of each array is the type. The last row of weights is the bias."""

    types: np.ndarray  # places in the lexicon's
    keys: np.ndarray  # of the phrases that it learned from, sorted
    odds: np.ndarray  # theirs
    meaning_weights: np.ndarray
    context_weights: np.ndarray
    mix_weights: np.ndarray

    def find(self, tokens: Tokens) -> pd.DataFrame:
        """The likeliest terms that do not overlap: `first`, `end`, `type` and the chance that each is a `whole` one."""
        phrases = find_phrases(tokens)
        odds = self._judge(phrases, tokens)
        terms = phrases.assign(type=self.types[odds.argmax(axis=1)], odds=odds.max(axis=1))
        terms = _without_overlaps(terms[terms["odds"] > _TERM], len(tokens))
        return terms[["first", "end", "type"]].assign(whole=expit(terms["odds"] - _TERM))

    def _judge(self, phrases: pd.DataFrame, tokens: Tokens) -> np.ndarray:
        row = find(self.keys, _keys(phrases["text"].to_numpy(object)))
        odds = self.odds[row]
        if (row < 0).any():
            usage = Usage.of(phrases, tokens)
            place = pd.Index(usage.texts).get_indexer(phrases["text"][row < 0])
            needed, vectors = np.union1d(place, usage.last_word[place]), np.zeros((len(usage.texts), WIDTH), np.float32)
            vectors[needed] = embed(usage.texts[needed].tolist())
            for kind in range(len(self.types)):
                signals = _signals(usage, vectors, self.meaning_weights[:, kind], self.context_weights[:, kind])
                odds[row < 0, kind] = _linear(signals[place], self.mix_weights[:, kind])
        return odds


def learn_finder(
    usage: Usage,
    vectors: np.ndarray,
    names: pd.DataFrame,
    type_names: dict[int, str],
    is_known: Callable[..., np.ndarray],
) -> TermFinder | None:
    """`names` has `entity`, `type` and `text`. `is_known` says which texts the KB has. None if none is needed."""
    names = names.assign(row=pd.Index(usage.texts).get_indexer(names["text"])).query("row >= 0")
    known, occurrences = is_known(usage.texts.tolist()), usage.counts[:, 0]
    draw = np.random.default_rng(0).exponential(1 / np.sqrt(occurrences))
    others = np.argsort(np.where(known, np.inf, draw))[: min(_OTHERS, (~known).sum())]
    learned = []
    for kind, name in type_names.items():
        own, rivals = names[names["type"] == kind], names.loc[names["type"] != kind, "row"].to_numpy()
        if own["entity"].nunique() < MIN_NAMES or len(others) < _MIN_OTHERS:
            continue
        odds, *weights = _learn_type(usage, vectors, own, np.append(others, np.repeat(rivals, len(others) // 1000)))
        is_generic = np.isin(usage.texts, [name.lower(), f"{name.lower()}s"])
        odds[is_generic | usage.is_fragment] = _NEVER
        sure = odds > _SURE_TERM
        if len(own) < _MANY_NAMES or occurrences[sure & known].sum() <= _COMPLETE * occurrences[sure].sum():
            learned.append((kind, odds, *weights))
    if not learned:
        return None
    types, odds, *weights = (np.stack(parts, axis=-1) for parts in zip(*learned, strict=True))
    keys = _keys(usage.texts)
    return TermFinder(types, np.sort(keys), *(array.astype(np.float32) for array in (odds[np.argsort(keys)], *weights)))


def _learn_type(usage: Usage, vectors: np.ndarray, names: pd.DataFrame, others: np.ndarray) -> list[np.ndarray]:
    """Each phrase's log odds, and the three sets of weights."""
    entity, rows = pd.factorize(names["entity"])[0], names["row"].to_numpy()
    weights = np.bincount(entity)[entity] ** -0.5  # an entity with many aliases counts for little more than another

    def fit_both(own: np.ndarray, rest: np.ndarray) -> list[np.ndarray]:
        return [_fit(x[rows[own]], weights[own], x[rest]) for x in (vectors, usage.context_vectors)]

    both = fit_both(np.ones(len(rows), bool), others)
    signals = _signals(usage, vectors, *both)
    held_out = signals[rows]
    for fold in range(_FOLDS):  # some of the others are terms, and a model that learned from them would deny that
        unseen, unseen_others = entity % _FOLDS == fold, others % _FOLDS == fold
        without = _signals(usage, vectors, *fit_both(~unseen, others[~unseen_others]))
        held_out[unseen], signals[others[unseen_others]] = without[rows[unseen]], without[others[unseen_others]]
    mix = _fit(held_out, weights, signals[others])
    # Where terms are a large share of all phrases, as in a small corpus, none stands far above the random ones.
    plain_name = np.quantile(_linear(held_out, mix), 0.75)
    mix *= _SURE_TERM / np.clip(plain_name, _SURE_TERM / _MAX_STRETCH, _SURE_TERM)
    return [_linear(signals, mix), *both, mix]


def _signals(usage: Usage, vectors: np.ndarray, meaning_weights: np.ndarray, context_weights: np.ndarray) -> np.ndarray:
    meaning, context = _linear(vectors, meaning_weights), _linear(usage.context_vectors, context_weights)
    return np.column_stack([meaning, meaning[usage.last_word], context, usage.shapes])


def _fit(names: Any, weights: np.ndarray, others: Any) -> np.ndarray:
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression  # slow to import, and of no use to a worker

    count = others.shape[0]
    rows = sparse.vstack([names, others]) if sparse.issparse(names) else np.vstack([names, others])
    shares = np.append(weights / weights.sum(), np.full(count, 1 / count))
    model = LogisticRegression(alpha=0.5, max_iter=500).fit(
        rows, np.arange(len(shares)) < len(weights), _TOTAL_WEIGHT * shares
    )
    return np.append(model.coef_, model.intercept_)


def _linear(rows: Any, weights: np.ndarray) -> np.ndarray:
    return rows @ weights[:-1] + weights[-1]


def _keys(texts: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(texts, categorize=False)


def _without_overlaps(terms: pd.DataFrame, tokens: int) -> pd.DataFrame:
    terms = terms.iloc[np.argsort(-terms["odds"] - _LONGER * (terms["end"] - terms["first"]), kind="stable")]
    covered, kept = np.zeros(tokens, bool), np.zeros(len(terms), bool)
    for row, (first, end) in enumerate(zip(terms["first"].tolist(), terms["end"].tolist(), strict=True)):
        if not covered[first:end].any():
            covered[first:end] = kept[row] = True
    return terms[kept].sort_values("first")
