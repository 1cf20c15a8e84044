"""The paper's systems: every sentence takes its bag's label, and the SVM of its Figure 2 learns from them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from kb.errors import IrmieError
from pipeline.data.candidates import Candidates
from pipeline.features.featuriser import Reasons
from pipeline.learn.estimator import Estimator, learned
from pipeline.seeds.bags import SeedBags, mention_spans
from pipeline.seeds.examples import bag_examples, read_examples, weigh_words, word_keys
from pipeline.seeds.kernel import BETWEEN, Examples, RelationKernel

_ROWS = 1_000  # of the kernel matrix, when scoring
_REASONS = 3


@dataclass(eq=False)
class KernelExtractor(Estimator[SeedBags]):
    """An SVM with Platt's probabilities.

    words_only: whether sentences are compared as sets of words, and not by the relation kernel.
    weigh_words: whether to use the word weights that reduce Type I bias.
    decay, length: the relation kernel's λ, and its most words in a pattern.
    c, positive_cost: C and c_p.
    no_match: the highest logit for a sentence that shares nothing with the bags.
    """

    features = "words"

    words_only: bool = False
    weigh_words: bool = False
    decay: float = 0.75
    length: int = 4
    c: float = 1.0
    positive_cost: float = 0.1
    no_match: float = -0.5

    # The support vectors, as the fields of `Examples`.
    bounds_: np.ndarray = learned()
    gap_: np.ndarray = learned()
    head_first_: np.ndarray = learned()
    word_: np.ndarray = learned()
    position_: np.ndarray = learned()
    stop_: np.ndarray = learned()
    weight_: np.ndarray = learned()
    # The logit is the bias + Σ coefficient · K(x, support vector).
    coefficients_: np.ndarray = learned()
    bias_: np.ndarray = learned()

    def fit(self, data: SeedBags) -> Self:
        positive = data.text.seeds["positive"].to_numpy()[data.sample["seed"]]
        if positive.all():
            cause = "this system needs a negative seed whose two names share a sentence, and there is none"
            raise IrmieError(cause, "Add pairs labelled -, or use --system default, which needs none.", "--seeds")
        plain = bag_examples(data)
        examples = weigh_words(data, plain) if self.weigh_words else plain
        svm = fit_svm(self._kernel(examples, examples), positive, self.c, self.positive_cost)
        support = examples.take(svm.support_)
        votes = self._kernel(plain, support)  # new text is in no bag, so it has no word weights
        votes *= svm.dual_coef_[0]
        slope, bias = self._sigmoid(votes, svm.support_, positive)
        self.bounds_, self.gap_, self.head_first_, self.word_, self.position_, self.stop_, self.weight_ = support
        self.coefficients_, self.bias_ = svm.dual_coef_[0] * slope, np.array(bias)
        return self

    def predict_proba(self, candidates: Candidates) -> np.ndarray:
        examples, rows = _examples(candidates), np.arange(len(candidates))
        parts = (examples.take(rows[at : at + _ROWS]) for at in rows[::_ROWS])
        values = [self._kernel(part, self._support) @ self.coefficients_ for part in parts]
        return expit(np.concatenate([np.zeros(0), *values]) + self.bias_)[:, None]

    def explain(self, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        """The patterns of one word. Their weights are those of a match with no gap, before normalising."""
        support, words = self._support, candidates.shard.tokens.lower.values
        if self.words_only:
            scales = np.diff(support.bounds).clip(1) ** -0.5
        else:
            scales = RelationKernel(self.decay, self.length).scales(support)
        theirs = self._one_word_patterns(support)
        theirs["weight"] *= (self.coefficients_ * scales)[theirs["example"]]
        weights = theirs.groupby(["word", "head_first"], as_index=False)["weight"].sum()
        ours = self._one_word_patterns(_examples(candidates))
        found = ours.drop(columns="weight").merge(weights[weights["weight"] > 0])
        found = found.sort_values("weight", ascending=False, kind="stable").groupby("example").head(_REASONS)
        texts = dict(zip(word_keys(words).tolist(), words, strict=True))
        reasons: list[Reasons] = [[] for _ in range(len(candidates))]
        for example, word, head_first, weight in found.itertuples(index=False):
            form = "HEAD … {} … TAIL" if head_first else "TAIL … {} … HEAD"
            reasons[example].append((texts[word] if self.words_only else form.format(texts[word]), weight))
        return reasons

    @property
    def _support(self) -> Examples:
        return Examples(self.bounds_, self.gap_, self.head_first_, self.word_, self.position_, self.stop_, self.weight_)

    def _kernel(self, a: Examples, b: Examples) -> np.ndarray:
        return word_kernel(a, b) if self.words_only else RelationKernel(self.decay, self.length)(a, b)

    def _one_word_patterns(self, examples: Examples) -> pd.DataFrame:
        owner, anywhere = examples.owner, self.words_only
        weight = examples.weight * (1 if anywhere else self.decay ** (examples.gap[owner] - 1.0))
        columns = {"example": owner, "word": examples.word, "head_first": examples.head_first[owner] | anywhere}
        table = pd.DataFrame(columns).assign(weight=weight)[~examples.stop & (anywhere | (examples.segment == BETWEEN))]
        return table.groupby(list(columns), as_index=False)["weight"].agg("max" if anywhere else "sum")

    def _sigmoid(self, votes: np.ndarray, voters: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
        """Platt's slope and bias. No sentence votes for itself, unless the bags are too small to part without that."""
        from sklearn.linear_model import LogisticRegression  # slow to import

        values = votes.sum(axis=1)
        held_out = values - np.bincount(voters, votes[voters, np.arange(len(voters))], len(values))
        values = held_out if held_out[positive].mean() > held_out[~positive].mean() else values
        unit = values.std() or 1.0
        platt = LogisticRegression(class_weight="balanced").fit(values[:, None] / unit, positive)
        slope, excess = max(platt.coef_.item(), 1e-3) / unit, max(platt.intercept_.item() - self.no_match, 0)
        # What the bias gives up, the slope gives back to the average positive sentence.
        return slope + excess / max(values[positive].mean(), unit), platt.intercept_.item() - excess


def _examples(candidates: Candidates) -> Examples:
    return read_examples(candidates.shard.tokens, mention_spans(candidates.shard), candidates.pairs)


def fit_svm(gram: np.ndarray, positive: np.ndarray, c: float, c_p: float) -> Any:
    """Figure 2: a slack costs C/L · c_p · L_n/L in a positive bag, and C/L · (1 − c_p) · L_p/L in a negative one."""
    from sklearn.svm import SVC  # slow to import

    costs = {True: c_p * (~positive).mean(), False: (1 - c_p) * positive.mean()}
    # With so small a C, all decision values lie within the default tolerance of one another.
    return SVC(kernel="precomputed", C=c / len(positive), class_weight=costs, tol=1e-8).fit(gram, positive)


def word_kernel(a: Examples, b: Examples) -> np.ndarray:
    """The cosine of two sentences' sets of words."""
    from sklearn.preprocessing import normalize  # slow to import

    column, words = pd.factorize(np.append(a.word, b.word))
    row, shape = np.append(a.owner, len(a.gap) + b.owner), (len(a.gap) + len(b.gap), len(words) + 1)
    vectors = normalize(sparse.csr_array((np.ones(len(row)), (row, column)), shape).sign())
    return (vectors[: len(a.gap)] @ vectors[len(a.gap) :].T).toarray()
