"""The verifier's last word on what is to be reported."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pipeline.learn.estimator import Storable
from pipeline.verify.statements import Statements, Verifier, check_relations

CHECKS_A_FACT = 2  # sentences
_SUREST = 5.5  # the verifier's log odds go no higher
_BASE_CHECKS, _CHARACTERS_A_CHECK = 20_000, 1_000


def check_limit(max_checks: int | None, characters: int) -> int:
    """How many sentences the final check may read in a corpus of this size."""
    return _BASE_CHECKS + characters // _CHARACTERS_A_CHECK if max_checks is None else max_checks


def shifted(scores: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    return expit(logit(np.clip(scores, 1e-4, 1 - 1e-4)) + log_odds).astype(np.float32)


@dataclass(eq=False)
class FinalCheck(Storable):
    """A checked sentence's log odds are the extractor's, plus a share of the verifier's.

    weight, bias: that share, and a constant. The verifier is too sure of itself, and it errs where the extractor does.
    sure_from, sure_weight: beyond these log odds it is seldom wrong, and the share grows by this.
    floor: a sentence that scores less is not worth a check, and keeps its score.
    hedged: multiplies the score of a plan, a guess or a question. That is under the floor, so none is accepted.
    """

    weight: float = 0.22
    bias: float = -0.15
    sure_from: float = 3.0
    sure_weight: float = 0.35
    floor: float = 0.04
    hedged: float = 0.03

    def shift(self, log_odds: np.ndarray | float) -> np.ndarray:
        """What the verifier's log odds add to the extractor's."""
        return self.weight * log_odds + self.sure_weight * np.maximum(log_odds - self.sure_from, 0) + self.bias

    def combine(self, scores: np.ndarray, log_odds: np.ndarray | float) -> np.ndarray:
        return shifted(scores, self.shift(log_odds))

    def could_reach(self, scores: np.ndarray, wanted: np.ndarray | float) -> np.ndarray:
        """Which scores are worth a check, if only those from `wanted` up matter."""
        return (scores >= self.floor) & (self.combine(scores, _SUREST) >= wanted)


class Verification(NamedTuple):
    """What a model needs to have its results checked."""

    verifier: str  # its name or folder
    statements: list[Statements]  # for each relation
    final_check: FinalCheck

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"final_check": self.final_check.get_params()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Verification:
        statements = [Statements(*one) for one in stored["statements"]]
        return cls(stored["verifier"], statements, FinalCheck(**stored["final_check"]))

    def allows_hedges(self) -> np.ndarray:
        return np.array([one.allows_hedges for one in self.statements])

    def confirm(self, rows: pd.DataFrame, verifier: Verifier, limit: int) -> pd.DataFrame:
        """`score` and `log_odds` for the best rows that have a passage, up to the limit.

        The rows have `score`, `relation` (a number) and PASSAGE_COLUMNS.
        """
        alternatives = np.array([len(one.texts) for one in self.statements])
        rows = rows[rows["passage"].notna() & (alternatives[rows["relation"]] > 0)]
        rows = rows.sort_values("score", ascending=False, kind="stable")
        rows = rows[alternatives[rows["relation"]].cumsum() <= limit]
        log_odds = check_relations(verifier, rows, rows["relation"].to_numpy(), self.statements)
        scores = self.final_check.combine(rows["score"].to_numpy(), log_odds)
        return pd.DataFrame({"score": scores, "log_odds": log_odds}, rows.index)
