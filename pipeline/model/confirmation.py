"""Have the verifier check the evidence of a run's new facts."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pipeline.label.matching import FactIndex
from pipeline.learn.supervision import TRIPLE
from pipeline.model.evidence import DOUBTFUL
from pipeline.verify.answers import Verifier
from pipeline.verify.final_check import CHECKS_A_FACT, Verification, shifted
from pipeline.verify.passages import PASSAGE_COLUMNS


def confirm_evidence(
    evidence: pd.DataFrame, given: FactIndex, verification: Verification, verifier: Verifier, limit: int
) -> tuple[pd.DataFrame, int]:
    """The evidence after up to `limit` checks of the best sentences of new facts, and how many facts were left out.

    A fact's other sentences score no higher than the checked ones, since they were less likely to begin with.
    """
    wanted = evidence[~given.hold(evidence) & (evidence["score"] >= verification.final_check.floor)]
    wanted = wanted.sort_values("score", ascending=False, kind="stable").groupby(TRIPLE).head(CHECKS_A_FACT)
    shift = verification.confirm(wanted, verifier, limit)
    # The KB has calibrated the document model's scores. A statement may be too narrow or too wide, so it only reorders.
    calibrated = wanted.loc[shift.index].dropna(subset="by_document")
    shift[calibrated.index] -= shift[calibrated.index].groupby(calibrated["relation"]).transform("mean")

    checked = pd.Series(shifted(wanted.loc[shift.index, "score"].to_numpy(), shift.to_numpy()), shift.index)
    checked = checked.reindex(evidence.index)
    ceiling = checked.groupby([evidence[column] for column in TRIPLE]).transform("min")
    evidence = evidence.drop(columns=PASSAGE_COLUMNS).assign(score=checked.fillna(np.fmin(evidence["score"], ceiling)))
    said = shift.map("; the verifier ({:+.1f})".format).astype("str")
    evidence.loc[said.index, "reason"] = (evidence.loc[said.index, "reason"] + said).str.removeprefix("; ")
    has_statement = verification.alternatives()[wanted["relation"]] > 0
    unchecked = len(wanted[has_statement & ceiling[wanted.index].isna()].drop_duplicates(TRIPLE))
    scores = evidence["score"].to_numpy()
    scores = np.where(evidence["by_document"].notna(), verification.final_check.temper(scores), scores)
    evidence["score"] = scores * evidence["whole"]  # the verifier cannot tell a broken name
    return evidence[evidence["score"] >= DOUBTFUL], unchecked
