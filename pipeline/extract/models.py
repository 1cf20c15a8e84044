"""The models of a workdir: one for its KB, and one for each relation that was learned from seeds."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from kb.errors import IrmieError
from kb.runs import RunRecord
from kb.store import DATABASE, read_finished_runs
from pipeline.job.workdir import MODELS, is_damaged


class StoredModel(NamedTuple):
    folder: Path
    relations: list[str]  # those of its relations that no later run has learned, and that were not dropped
    accept_score: float | None  # as its run was given it

    @classmethod
    def of(cls, workdir: Path, run: RunRecord) -> StoredModel:
        folder = workdir / MODELS / run["model"]
        if not folder.is_dir() or is_damaged(folder):
            cause = f"the trained model of {run['relations'][0]!r} is missing or damaged"
            raise IrmieError(cause, "Run the training again with this --workdir.", folder)
        return cls(folder, run["relations"], run["settings"]["accept_score"])

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["relation"].isin(self.relations)]


def stored_models(workdir: Path) -> list[StoredModel]:
    return [StoredModel.of(workdir, run) for run in read_finished_runs(workdir / DATABASE)]
