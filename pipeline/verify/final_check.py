"""The verifier's last word on what is to be reported."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.learn.estimator import Storable
from pipeline.score.calibration import log_odds_of
from pipeline.verify.alternatives import check_sparingly
from pipeline.verify.answers import Verifier
from pipeline.verify.passages import PASSAGE_COLUMNS, turned
from pipeline.verify.rivals import PLACE_COLUMNS, best_of_same_fact, rival_chances
from pipeline.verify.statements import Statements, check_relations
from pipeline.verify.student import Student

CHECK_COLUMNS = [*PASSAGE_COLUMNS, *PLACE_COLUMNS, "competes"]  # from `cut_passages` and `find_places`
CHECKS_A_FACT = 2  # sentences
_SUREST = 5.5  # the verifier's log odds go no higher
RUN_CHECKS, EXTRACT_CHECKS = 20_000, 40_000  # `Extract` checks every mention, and a run only the best of each fact
_CHARACTERS_A_CHECK = 1_000


def check_limit(max_checks: int | None, base: int, characters: int) -> int:
    """How many sentences the final check may read in a corpus of this size."""
    return base + characters // _CHARACTERS_A_CHECK if max_checks is None else max_checks


@dataclass(eq=False)
class FinalCheck(Storable):
    """A checked sentence's log odds are the extractor's, plus a share of the verifier's.

    weight, bias: that share, and a constant. The verifier is too sure of itself, and it errs where the extractor does.
    sure_from, sure_weight: beyond these log odds it is seldom wrong, and the share grows by this.
    student_weight: the log odds between a student's "no" and its "yes".
    extractor_share, verifier_share: what is kept of those two beside a student, which has learned from both.
    reverse_share: of its lead in log odds, that a pair's reverse takes from it. Where both are to be true, as the
        relation is symmetric, the reverse gives as much too, so the two meet.
    unrivalled: the log odds that a fact gains if its sentence offers no other. See `rivals`.
    rival_head, rival_tail, rival_relation: what it loses to a sure one that differs only in that.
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
    unrivalled: float = 0.65
    rival_head: float = 1.4
    rival_tail: float = 1.1
    rival_relation: float = 1.4
    document_slope: float = 0.7
    document_bias: float = -0.2
    floor: float = 0.04
    hedged: float = 0.03

    def opinion(self, log_odds: np.ndarray | float, student: np.ndarray | float | None) -> np.ndarray | float:
        """What a check says, in log odds, from the verifier's log odds and any student's answer."""
        said = self.weight * log_odds + self.sure_weight * np.maximum(log_odds - self.sure_from, 0) + self.bias
        return said if student is None else self.verifier_share * said + self.student_weight * (student - 0.5)

    def among_rivals(self, rows: pd.DataFrame, log_odds: pd.Series) -> pd.Series:
        """The rows' log odds, once those of each sentence have met."""
        log_odds = best_of_same_fact(rows, log_odds)
        weights = pd.Series({"head": self.rival_head, "tail": self.rival_tail, "relation": self.rival_relation})
        return log_odds + self.unrivalled - rival_chances(rows, log_odds) @ weights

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

    def confirm(self, rows: pd.DataFrame, verifier: Verifier, limit: int, sparing: bool = False) -> pd.DataFrame:
        """Check the best rows that have a passage, up to the limit. For each: its `opinion`, and its new `log_odds`.

        The rows have `score`, `relation` (a number), `given` and CHECK_COLUMNS. For `sparing`, see `alternatives`.
        """
        check, asked = self.final_check, self._affordable(rows, limit)
        relations = asked["relation"].to_numpy()
        answers = (check_sparingly if sparing else check_relations)(verifier, asked, relations, self.statements)
        student = self.student.predict(answers.vectors, relations) if self.student and len(asked) else None
        opinion = check.opinion(answers.log_odds, student)

        log_odds = pd.Series(log_odds_of(rows["score"].to_numpy(float)), rows.index)
        kept = log_odds * (check.extractor_share if self.student else 1)
        checked = kept[asked.index] + opinion
        lead = _lead_of_reverse(asked, checked.to_numpy())
        is_symmetric = np.array([one.symmetric for one in self.statements])[relations]
        log_odds[asked.index] = checked + check.reverse_share * np.where(is_symmetric, lead, -np.maximum(lead, 0))

        # A given fact needs no check. As a rival, it has passed one.
        log_odds = log_odds.mask(rows["given"], kept + check.opinion(_SUREST, 1.0 if self.student else None))
        competing = rows[rows["competes"] & (rows["score"] >= check.floor)]
        log_odds[competing.index] = check.among_rivals(competing, log_odds[competing.index])
        return pd.DataFrame({"opinion": opinion, "log_odds": log_odds[asked.index]}, asked.index)

    def _affordable(self, rows: pd.DataFrame, limit: int) -> pd.DataFrame:
        alternatives = self.alternatives()
        rows = rows[rows["passage"].notna() & (alternatives[rows["relation"]] > 0)]
        rows = rows.sort_values("score", ascending=False, kind="stable")
        return rows[alternatives[rows["relation"]].cumsum() <= limit]


def _lead_of_reverse(rows: pd.DataFrame, log_odds: np.ndarray) -> np.ndarray:
    """By how much each passage states its relation more surely the other way round. 0 if that was not checked."""
    keys = ["relation", *PASSAGE_COLUMNS]
    best = rows[keys].assign(reverse=log_odds).groupby(keys)["reverse"].max()
    return np.nan_to_num(turned(rows[keys]).join(best, on=keys)["reverse"].to_numpy() - log_odds)
