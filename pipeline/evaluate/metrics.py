"""Precision, recall and their relatives, for mentions judged against gold sentences and for facts.

>>> gold = [{"id": "a", "judged": ["r"], "facts": [{"h": [0, 3], "t": [9, 13], "relation": "r"}]}]
>>> found = [{"doc": "a", "h": [0, 3], "t": [9, 12], "relation": "r", "score": 0.9, "accepted": True}]
>>> judge(gold, found).figures()["f1"]
1.0
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve

Row = Mapping[str, Any]

MIN_OVERLAP = 0.3  # of the union of two spans
_BINS = 10


class Judgement(NamedTuple):
    """Whether one prediction was right."""

    item: Hashable  # the fact that was found or the mistake that was made, named alike for every system
    relation: str
    score: float
    right: bool


@dataclass(frozen=True)
class Outcome:
    """How one system did: on all that it scored, and on what it accepted."""

    ranked: list[Judgement]
    accepted: list[Judgement]
    wanted: Counter[str]  # the number of true facts of each relation

    def only(self, relation: str) -> Outcome:
        ranked, accepted = ([one for one in part if one.relation == relation] for part in (self.ranked, self.accepted))
        return Outcome(ranked, accepted, Counter({relation: self.wanted[relation]}))

    def curve(self) -> np.ndarray:
        """Rows of (recall, precision), one for each distinct score from the best down. Unscored facts are missed."""
        right = [one.right for one in self.ranked]
        if not any(right):
            return np.zeros((0, 2))
        precision, recall, _ = precision_recall_curve(right, [one.score for one in self.ranked])
        return np.column_stack([recall * sum(right) / self.wanted.total(), precision])[-2::-1]

    def figures(self) -> dict[str, float]:
        hits, total = sum(one.right for one in self.accepted), max(self.wanted.total(), 1)
        recall, precision = self.curve().T
        return {
            "facts": self.wanted.total(),
            "precision": hits / max(len(self.accepted), 1),
            "recall": hits / total,
            "f1": 2 * hits / (len(self.accepted) + total),
            "average_precision": float(np.diff(recall, prepend=0) @ precision),
            "best_f1": float((2 * recall * precision / np.maximum(recall + precision, 1e-12)).max(initial=0)),
            "recall_ceiling": float(recall.max(initial=0)),
            "calibration_error": calibration_error(self.ranked),
        }


def judge(gold: Sequence[Row], predictions: Iterable[Row]) -> Outcome:
    """Judge rows as `Extract` writes them against rows as `read_gold` gives them."""
    rows = {row["id"]: row for row in gold}
    judged = [one for one in predictions if one["doc"] in rows and one["relation"] in rows[one["doc"]]["judged"]]
    judged.sort(key=lambda one: one["score"], reverse=True)
    wanted = Counter(
        fact["relation"]
        for row in gold
        for fact in row["facts"]
        if fact["relation"] in row["judged"] and not fact.get("optional")
    )
    accepted = [one for one in judged if one["accepted"]]
    return Outcome(list(_judgements(rows, judged)), list(_judgements(rows, accepted)), wanted)


def _judgements(rows: Mapping[str, Row], best_first: Sequence[Row]) -> Iterator[Judgement]:
    """Each gold fact is earned once. Finding it again, or finding an optional one, is neither right nor wrong."""
    earned: set[Hashable] = set()
    for one in best_first:
        document, relation = one["doc"], one["relation"]
        matched = {
            (document, number): fact
            for number, fact in enumerate(rows[document]["facts"])
            if fact["relation"] == relation and all(_same_span(fact[side], one[side]) for side in "ht")
        }
        item = next((key for key, fact in matched.items() if key not in earned and not fact.get("optional")), None)
        if item:
            earned.add(item)
            yield Judgement(item, relation, one["score"], True)
        elif not matched:
            yield Judgement((document, relation, *one["h"], *one["t"]), relation, one["score"], False)


def _same_span(a: Sequence[int], b: Sequence[int]) -> bool:
    (first_start, last_start), (first_end, last_end) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    return first_end > last_start and first_end - last_start >= MIN_OVERLAP * (last_end - first_start)


def calibration_error(judgements: Sequence[Judgement]) -> float:
    """Σ over ten bins of |Σ (score − right)| / n. The lowest bin is left out, since it would swamp the rest."""
    score, right = np.array([(one.score, one.right) for one in judgements if one.score >= 1 / _BINS]).reshape(-1, 2).T
    if not len(score):
        return 1.0
    gaps = np.bincount(np.minimum(score * _BINS, _BINS - 1).astype(int), score - right)
    return float(np.abs(gaps).sum() / len(score))


def relations_per_pair(predictions: Iterable[Row]) -> float:
    """The mean number of relations accepted for a mention pair that has any."""
    pairs = Counter((one["doc"], *one["h"], *one["t"]) for one in predictions if one["accepted"])
    return pairs.total() / max(len(pairs), 1)


def measure(gold: Sequence[Row], predictions: Sequence[Row]) -> dict[str, float]:
    return judge(gold, predictions).figures() | {"relations_per_pair": relations_per_pair(predictions)}


def mcnemar(first: Outcome, second: Outcome) -> tuple[int, int, float]:
    """The numbers of decisions that only the first, and only the second, got right, and the exact two-sided p."""
    ours, theirs = ({(one.item, one.right) for one in outcome.accepted} for outcome in (first, second))
    wins = sum(right for _, right in ours - theirs) + sum(not right for _, right in theirs - ours)
    disputed = len(ours ^ theirs)
    return wins, disputed - wins, float(binomtest(wins, disputed).pvalue) if disputed else 1.0
