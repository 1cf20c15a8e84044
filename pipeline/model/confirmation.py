"""Have the verifier check the evidence of a run's new facts."""

import numpy as np
import pandas as pd

from pipeline.label.fuller_dates import states_given_fact
from pipeline.label.matching import FactIndex
from pipeline.learn.supervision import TRIPLE
from pipeline.model.evidence import DOUBTFUL
from pipeline.score.calibration import log_odds_of, shifted
from pipeline.verify.answers import Verifier
from pipeline.verify.final_check import CHECK_COLUMNS, CHECKS_A_FACT, Verification


def sentences_to_check(evidence: pd.DataFrame, is_given: np.ndarray, verification: Verification) -> pd.DataFrame:
    """The best rows of each new fact."""
    likely = evidence[~is_given & (evidence["score"] >= verification.final_check.floor)]
    return likely.sort_values("score", ascending=False, kind="stable").groupby(TRIPLE).head(CHECKS_A_FACT)


def confirm_evidence(
    evidence: pd.DataFrame, given: FactIndex, verification: Verification, verifier: Verifier, limit: int
) -> tuple[pd.DataFrame, int]:
    """The evidence after up to `limit` checks of the best sentences of new facts, and how many facts were left out.

    A fact's other sentences score no higher than the checked ones, since they were less likely to begin with.
    """
    is_given = states_given_fact(evidence, given)
    wanted = sentences_to_check(evidence, is_given, verification)
    rows = evidence.assign(given=is_given, passage=wanted["passage"])
    answers = verification.confirm(rows, verifier, limit, sparing=True)
    before = wanted.loc[answers.index]
    shift = answers["log_odds"] - log_odds_of(before["score"].to_numpy())
    # The KB has calibrated the document model's scores. A statement may be too narrow or too wide, so it only reorders.
    calibrated = before.dropna(subset="by_document")
    shift[calibrated.index] -= shift[calibrated.index].groupby(calibrated["relation"]).transform("mean")

    checked = pd.Series(shifted(before["score"].to_numpy(), shift.to_numpy()), shift.index).reindex(evidence.index)
    ceiling = checked.groupby([evidence[column] for column in TRIPLE]).transform("min")
    evidence = evidence.drop(columns=CHECK_COLUMNS).assign(score=checked.fillna(np.fmin(evidence["score"], ceiling)))
    said = answers["opinion"].map("; the verifier ({:+.1f})".format).astype("str")
    evidence.loc[said.index, "reason"] = (evidence.loc[said.index, "reason"] + said).str.removeprefix("; ")
    has_statement = verification.alternatives()[wanted["relation"]] > 0
    unchecked = len(wanted[has_statement & ceiling[wanted.index].isna()].drop_duplicates(TRIPLE))
    scores = evidence["score"].to_numpy()
    scores = np.where(evidence["by_document"].notna(), verification.final_check.temper(scores), scores)
    evidence["score"] = scores * evidence["whole"]  # the verifier cannot tell a broken name
    return evidence[evidence["score"] >= DOUBTFUL], unchecked
