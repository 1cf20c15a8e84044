"""The paper's systems: every sentence takes its bag's label, and the SVM of Figure 2 learns from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from kb.errors import IrmieError
from pipeline.label.candidates import Shard
from pipeline.seeds.bags import Bags, mention_spans
from pipeline.seeds.examples import bag_examples, read_examples, weigh_words, word_keys
from pipeline.seeds.extractor import SeedExtractor, shared_fields
from pipeline.seeds.kernel import BETWEEN, Examples, RelationKernel

POSITIVE_COST = 0.1  # c_p
_ROWS = 1_000  # of the kernel matrix, when scoring
_REASONS = 3
_NO_MATCH = -0.5  # the highest logit for a sentence that shares nothing with the bags
_KERNEL = RelationKernel()


def fit_svm(gram: np.ndarray, positive: np.ndarray, c: float = 1.0, c_p: float = POSITIVE_COST) -> SVC:
    """Figure 2: a slack costs C/L · c_p · L_n/L in a positive bag, and C/L · (1 − c_p) · L_p/L in a negative one."""
    costs = {True: c_p * (~positive).mean(), False: (1 - c_p) * positive.mean()}
    # With so small a C, all decision values lie within the default tolerance of one another.
    return SVC(kernel="precomputed", C=c / len(positive), class_weight=costs, tol=1e-8).fit(gram, positive)


def word_kernel(a: Examples, b: Examples) -> np.ndarray:
    """The cosine of two sentences' sets of words."""
    column, words = pd.factorize(np.append(a.word, b.word))
    row, shape = np.append(a.owner, len(a.gap) + b.owner), (len(a.gap) + len(b.gap), len(words) + 1)
    vectors = normalize(sparse.csr_array((np.ones(len(row)), (row, column)), shape).sign())
    return (vectors[: len(a.gap)] @ vectors[len(a.gap) :].T).toarray()


@dataclass
class KernelExtractor(SeedExtractor):
    # The support vectors, as the fields of `Examples`.
    bounds: np.ndarray
    gap: np.ndarray
    head_first: np.ndarray
    word: np.ndarray
    position: np.ndarray
    stop: np.ndarray
    weight: np.ndarray
    # The logit is `bias` + Σ coefficient · K(x, support vector).
    coefficients: np.ndarray
    bias: np.ndarray
    words_only: np.ndarray

    @cached_property
    def support(self) -> Examples:
        return Examples(*(getattr(self, name) for name in Examples._fields))

    def probabilities(self, shard: Shard, pairs: np.ndarray) -> np.ndarray:
        kernel = word_kernel if self.words_only else _KERNEL
        examples, rows = read_examples(shard.tokens, mention_spans(shard), pairs), np.arange(len(pairs))
        parts = (examples.take(rows[at : at + _ROWS]) for at in rows[::_ROWS])
        return expit(np.concatenate([kernel(part, self.support) @ self.coefficients for part in parts]) + self.bias)

    def explain(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray) -> list[list[tuple[str, float]]]:
        """The patterns of one word. Their weights are those of a match with no gap, before normalising."""
        support, words = self.support, shard.tokens.lower.values
        scales = np.diff(support.bounds).clip(1) ** -0.5 if self.words_only else _KERNEL.scales(support)
        theirs = self._one_word_patterns(support)
        theirs["weight"] *= (self.coefficients * scales)[theirs["example"]]
        weights = theirs.groupby(["word", "head_first"], as_index=False)["weight"].sum()
        ours = self._one_word_patterns(read_examples(shard.tokens, mention_spans(shard), pairs))
        found = ours.drop(columns="weight").merge(weights[weights["weight"] > 0])
        found = found.sort_values("weight", ascending=False, kind="stable").groupby("example").head(_REASONS)
        texts = dict(zip(word_keys(words).tolist(), words, strict=True))
        reasons: list[list[tuple[str, float]]] = [[] for _ in pairs]
        for example, word, head_first, weight in found.itertuples(index=False):
            form = "{}" if self.words_only else "HEAD … {} … TAIL" if head_first else "TAIL … {} … HEAD"
            reasons[example].append((form.format(texts[word]), weight))
        return reasons

    def _one_word_patterns(self, examples: Examples) -> pd.DataFrame:
        owner, anywhere = examples.owner, bool(self.words_only)
        weight = examples.weight * (1 if anywhere else _KERNEL.decay ** (examples.gap[owner] - 1.0))
        columns = {"example": owner, "word": examples.word, "head_first": examples.head_first[owner] | anywhere}
        table = pd.DataFrame(columns).assign(weight=weight)[~examples.stop & (anywhere | (examples.segment == BETWEEN))]
        return table.groupby(list(columns), as_index=False)["weight"].agg("max" if anywhere else "sum")


def train_kernel(bags: Bags, system: str) -> KernelExtractor:
    positive = bags.text.seeds["positive"].to_numpy()[bags.sample["seed"]]
    if positive.all():
        cause = f"{system} needs a negative seed whose two names share a sentence, and there is none"
        raise IrmieError(cause, "Add pairs labelled -, or use --system default, which needs none.", "--seeds")
    plain, kernel = bag_examples(bags), word_kernel if system == "bw-mil" else _KERNEL
    examples = weigh_words(bags, plain) if system == "ssk-t1" else plain
    svm = fit_svm(kernel(examples, examples), positive)
    support = examples.take(svm.support_)
    votes = kernel(plain, support)  # new text is in no bag, so it has no word weights
    votes *= svm.dual_coef_[0]
    slope, bias = _sigmoid(votes, svm.support_, positive)
    return KernelExtractor(
        **shared_fields(bags),
        **support._asdict(),
        coefficients=svm.dual_coef_[0] * slope,
        bias=np.array(bias),
        words_only=np.array(system == "bw-mil"),
    )


def _sigmoid(votes: np.ndarray, voters: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """Platt's slope and bias. No sentence votes for itself, unless the bags are too small to tell apart without."""
    values = votes.sum(axis=1)
    held_out = values - np.bincount(voters, votes[voters, np.arange(len(voters))], len(values))
    values = held_out if held_out[positive].mean() > held_out[~positive].mean() else values
    unit = values.std() or 1.0
    platt = LogisticRegression(class_weight="balanced").fit(values[:, None] / unit, positive)
    slope, excess = max(platt.coef_.item(), 1e-3) / unit, max(platt.intercept_.item() - _NO_MATCH, 0)
    # What the bias gives up, the slope gives back to the average positive sentence.
    return slope + excess / max(values[positive].mean(), unit), platt.intercept_.item() - excess
