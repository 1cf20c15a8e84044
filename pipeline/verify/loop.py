"""Feedback with a judge (steps 2 to 4 of Xu et al., Figure 2): rank, have the verifier read, and learn again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.features.featuriser import word_features
from pipeline.label.matching import label
from pipeline.label.training_set import TrainingSet
from pipeline.learn.estimator import Storable
from pipeline.learn.supervision import TRIPLE, Supervision
from pipeline.verify.answers import Verifier
from pipeline.verify.statements import Statements, check_relations
from pipeline.verify.trials import ReadPassages, closest_of_each_bag

_CHECKED = {"row": int, "relation": int, "given": bool, "log_odds": float, "stated": float}
_FUNCTION_WORD = 3  # letters at most
_STEPS_A_WORD = 2.5  # how much longer a path may be, if it has one of the statement's words


class Ranker(Protocol):
    """Each call learns from the data anew."""

    def can_learn(self, data: Supervision) -> np.ndarray:
        """A flag for each relation."""

    def log_odds(self, data: Supervision) -> np.ndarray:
        """A row for each candidate, and a column for each relation: NaN for one that was not learned."""


@dataclass(eq=False)
class FeedbackLoop(Storable):
    """Each round, the verifier reads some sentences of each relation, and the ranker learns from all read so far.

    threshold: p. A pair joins the KB if the mean score of its checked sentences is higher. 1 turns the loop off.
    many_facts, some_facts, covered_share: the loop passes over a relation with the first number of matched facts, or
        with the second if this share of its candidates is in POS or NEG. There the KB is the better teacher, as it
        knows what the user means by the relation. The verifier may take every supplier for a partner.
    rounds: of ranking and reading.
    batch: sentences read for each relation in a round. In the first, half as many of the given facts' are read too.
    top, reach: a sentence's chance of being read is 1 / (top + its rank), down to the rank `reach`. So the best are
        read first, and enough of the doubtful to learn where the best end.
    weight, fact_odds, bias: a checked sentence's log odds are the first times the verifier's, plus the second if the
        KB has the fact, plus the third. The ranker has no say, or it would only confirm itself.
    """

    threshold: float = 0.8
    many_facts: int = 100
    some_facts: int = 25
    covered_share: float = 0.25
    rounds: int = 4
    batch: int = 120
    top: int = 100
    reach: int = 20_000
    weight: float = 0.6
    fact_odds: float = 1.5
    bias: float = -0.8

    def run(
        self,
        data: Supervision,
        statements: Sequence[Statements],
        ranker: Ranker,
        read: ReadPassages,
        verifier: Verifier,
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The checked sentences, and the facts that they add."""
        checked, added = pd.DataFrame(columns=list(_CHECKED)).astype(_CHECKED), data.feedback
        if self.threshold >= 1:
            return checked, added
        taught = self._relations_to_teach(expand(data, statements, checked, added), statements, ranker)
        luck = _luck(data.training)
        for _ in range(self.rounds if taught and len(luck) else 0):
            data = replace(expand(data, statements, checked, added), wanted=taught)
            ranked = ranker.log_odds(data)
            new = pd.concat([self._choose(data, r, statements[r], ranked[:, r], luck) for r in taught])
            passages = read(new["row"].to_numpy())
            new["log_odds"] = check_relations(verifier, passages, new["relation"].to_numpy(), statements).log_odds
            new["stated"] = expit(self.weight * new["log_odds"] + self.fact_odds * new["given"] + self.bias)
            checked = pd.concat([checked, new], ignore_index=True)
            added = self._new_facts(data, checked)
        return checked, added

    def _relations_to_teach(self, data: Supervision, statements: Sequence[Statements], ranker: Ranker) -> list[int]:
        """Those that have a statement, unless the KB has many of their facts and the ranker can learn from them."""
        is_worded = np.array([bool(own.texts) for own in statements])
        kb_suffices = is_worded & self._has_many_facts(data.training.counts)
        if kb_suffices.any():
            kb_suffices &= ranker.can_learn(replace(data, wanted=np.flatnonzero(kb_suffices).tolist()))
        return np.flatnonzero(is_worded & ~kb_suffices).tolist()

    def _has_many_facts(self, counts: pd.DataFrame) -> np.ndarray:
        well_covered = counts["pos"] + counts["neg"] >= self.covered_share * (counts["pos"] + counts["raw"])
        return (
            (counts["matched"] >= self.many_facts) | (well_covered & (counts["matched"] >= self.some_facts))
        ).to_numpy()

    def _choose(
        self, data: Supervision, relation: int, statements: Statements, ranked: np.ndarray, luck: np.ndarray
    ) -> pd.DataFrame:
        """The sentences to read next. Until the ranker has learned from some, the statement's own words guide it."""
        assert data.checked is not None
        training, read = data.training, data.checked.loc[data.checked["relation"] == relation, "row"]
        pos, _, raw = label(training.candidates, data.mirrored_facts, relation, training.signatures[relation])
        unread = data.instructive(relation)
        unread[read] = False
        rankings = [] if np.isnan(ranked).any() else [ranked]
        if read.empty or not rankings:
            rankings.append(_word_overlap(data, statements))
        parts = [self._draw(raw & unread, scores, luck)[: self.batch // len(rankings)] for scores in rankings]
        if read.empty:
            parts.append(closest_of_each_bag(data, pos & unread)[: self.batch // 2])
        rows = np.unique(np.concatenate(parts))
        return pd.DataFrame({"row": rows, "relation": relation, "given": pos[rows]})

    def _draw(self, among: np.ndarray, scores: np.ndarray, luck: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(-scores[rows], kind="stable")[: self.reach]]
        waits = luck[rows] * (self.top + np.arange(len(rows)))  # the shortest waits are a weighted sample
        return rows[np.argsort(waits)]

    def _new_facts(self, data: Supervision, checked: pd.DataFrame) -> pd.DataFrame:
        pairs = data.training.candidates.iloc[checked["row"]].reset_index(drop=True)
        pairs = pairs.assign(relation=checked["relation"], score=checked["stated"])
        means = pairs[pairs["identified"] & ~checked["given"]].groupby(TRIPLE, as_index=False)["score"].mean()
        turned = pd.MultiIndex.from_frame(means[TRIPLE[::-1]])
        kept = (means["score"] > self.threshold) & ~turned.isin(pd.MultiIndex.from_frame(data.given[TRIPLE]))
        return means[kept].sort_values("score", ascending=False, kind="stable")


def expand(
    data: Supervision, statements: Sequence[Statements], checked: pd.DataFrame, added: pd.DataFrame
) -> Supervision:
    """The supervision with all that the verifier has found out."""
    training, structure = data.training, data.training.structure
    inverse = [r if statements[r].symmetric and own < 0 else own for r, own in enumerate(structure.inverse)]
    if inverse != structure.inverse:
        training = replace(training, structure=structure._replace(inverse=inverse))
    allows_hedges = np.array([own.allows_hedges for own in statements])
    return replace(data, training=training, checked=checked, allows_hedges=allows_hedges).with_feedback(added)


def _luck(training: TrainingSet) -> np.ndarray:
    """An exponential draw for each candidate, from its pair and its place in the bag.

    So a run after a small change draws mostly the same sentences, and has their checks already.
    """
    candidates = training.candidates
    place = candidates.groupby("pair").cumcount().to_numpy(np.uint64)
    return -np.log1p(-(pd.util.hash_array(candidates["pair"].to_numpy() + place) / 2.0**64) * (1 - 1e-9))


def _word_overlap(data: Supervision, statements: Statements) -> np.ndarray:
    """A ranking that needs no example: short paths first, and before all those with the statements' own words."""
    features = data.features("fine")
    words = [word for word in statements.words if len(word) > _FUNCTION_WORD]
    has_word = features.counts @ np.isin(features.hashes, word_features(words)).astype(np.int8) > 0
    return _STEPS_A_WORD * has_word - np.maximum(data.syntax["steps"].to_numpy(), 2)
