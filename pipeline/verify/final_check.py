"""The verifier's last word on what is to be reported."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.learn.estimator import Storable
from pipeline.score.calibration import log_odds_of
from pipeline.verify.answers import Verifier
from pipeline.verify.passages import PASSAGE_COLUMNS, turned
from pipeline.verify.statements import Statements, check_relations
from pipeline.verify.student import Student

CHECKS_A_FACT = 2  # sentences
_SUREST = 5.5  # the verifier's log odds go no higher
RUN_CHECKS, EXTRACT_CHECKS = 20_000, 40_000  # `Extract` checks every mention, and a run only the best of each fact
_CHARACTERS_A_CHECK = 1_000


def check_limit(max_checks: int | None, base: int, characters: int) -> int:
    """How many sentences the final check may read in a corpus of this size."""
    return base + characters // _CHARACTERS_A_CHECK if max_checks is None else max_checks


def shifted(scores: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    return expit(log_odds_of(scores) + log_odds).astype(np.float32)


@dataclass(eq=False)
class FinalCheck(Storable):
    """A checked sentence's log odds are the extractor's, plus a share of the verifier's.

    weight, bias: that share, and a constant. The verifier is too sure of itself, and it errs where the extractor does.
    sure_from, sure_weight: beyond these log odds it is seldom wrong, and the share grows by this.
    student_weight: the log odds between a student's "no" and its "yes".
    extractor_share, verifier_share: what is kept of those two beside a student, which has learned from both.
    reverse_share: of its lead in log odds, that a pair's reverse takes from it. Where both are to be true, as the
        relation is symmetric, the reverse gives as much too, so the two meet.
    document_slope, document_bias: for the log odds of a fact that the document model has judged too. Three opinions
        on the same words are not independent, so their sum is too sure either way.
    floor: a sentence that scores less is not worth a check, and keeps its score.
    hedged: multiplies the score of a plan, a guess or a question. That is under the floor, so none is accepted.
    """

    weight: float = 0.22
    bias: float = -0.15
    sure_from: float = 3.0
    sure_weight: float = 0.35
    student_weight: float = 3.5
    extractor_share: float = 0.6
    verifier_share: float = 0.3
    reverse_share: float = 0.5
    document_slope: float = 0.7
    document_bias: float = -0.2
    floor: float = 0.04
    hedged: float = 0.03

    def shift(self, scores: np.ndarray, log_odds: np.ndarray | float, student: np.ndarray | float | None) -> np.ndarray:
        """What a check adds to the log odds of these scores, from the verifier's log odds and any student's answer."""
        said = self.weight * log_odds + self.sure_weight * np.maximum(log_odds - self.sure_from, 0) + self.bias
        if student is None:
            return np.broadcast_to(said, scores.shape)
        discount = (self.extractor_share - 1) * log_odds_of(scores)
        return discount + self.verifier_share * said + self.student_weight * (student - 0.5)

    def temper(self, scores: np.ndarray) -> np.ndarray:
        return expit(self.document_slope * log_odds_of(scores) + self.document_bias).astype(np.float32)


class Verification(NamedTuple):
    """What a model needs to have its results checked."""

    verifier: str  # its name or folder
    statements: list[Statements]  # for each relation
    final_check: FinalCheck
    student: Student | None = None

    def to_json(self) -> dict[str, Any]:
        """All but the student's arrays."""
        student = self.student.get_params() if self.student else None
        return self._asdict() | {"final_check": self.final_check.get_params(), "student": student}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Verification:
        statements = [Statements(*one) for one in stored["statements"]]
        student = Student(**stored["student"]) if stored.get("student") else None
        return cls(stored["verifier"], statements, FinalCheck(**stored["final_check"]), student)

    def allows_hedges(self) -> np.ndarray:
        return np.array([one.allows_hedges for one in self.statements])

    def alternatives(self) -> np.ndarray:
        """How many checks a sentence costs, for each relation."""
        return np.array([len(one.texts) for one in self.statements])

    def could_reach(self, scores: np.ndarray, wanted: np.ndarray | float) -> np.ndarray:
        """Which scores are worth a check, if only those from `wanted` up matter."""
        worth_it = scores >= self.final_check.floor
        own = scores[worth_it]
        best = shifted(own, self.final_check.shift(own, _SUREST, 1.0 if self.student else None))
        worth_it[worth_it] = best >= np.broadcast_to(wanted, scores.shape)[worth_it]
        return worth_it

    def confirm(self, rows: pd.DataFrame, verifier: Verifier, limit: int) -> pd.Series:
        """What a check adds to the log odds of the best rows that have a passage, up to the limit.

        The rows have `score`, `relation` (a number) and PASSAGE_COLUMNS.
        """
        alternatives = self.alternatives()
        rows = rows[rows["passage"].notna() & (alternatives[rows["relation"]] > 0)]
        rows = rows.sort_values("score", ascending=False, kind="stable")
        rows = rows[alternatives[rows["relation"]].cumsum() <= limit]
        relations = rows["relation"].to_numpy()
        answers = check_relations(verifier, rows, relations, self.statements)
        student = self.student.predict(answers.vectors, relations) if self.student and len(rows) else None
        scores = rows["score"].to_numpy()
        shift = self.final_check.shift(scores, answers.log_odds, student)
        lead = _lead_of_reverse(rows, log_odds_of(scores) + shift)
        is_symmetric = np.array([one.symmetric for one in self.statements])[relations]
        shift = shift + self.final_check.reverse_share * np.where(is_symmetric, lead, -np.maximum(lead, 0))
        return pd.Series(shift, rows.index, float)


def _lead_of_reverse(rows: pd.DataFrame, log_odds: np.ndarray) -> np.ndarray:
    """By how much each passage states its relation more surely the other way round. 0 if that was not checked."""
    keys = ["relation", *PASSAGE_COLUMNS]
    best = rows[keys].assign(reverse=log_odds).groupby(keys)["reverse"].max()
    return np.nan_to_num(turned(rows[keys]).join(best, on=keys)["reverse"].to_numpy() - log_odds)
