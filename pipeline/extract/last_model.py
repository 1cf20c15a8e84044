"""The model of a workdir's last finished run."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from kb.store import DATABASE, read_finished_run
from pipeline.job.workdir import MODELS


class LastModel(NamedTuple):
    folder: Path
    accept_score: float | None  # as that run was given it

    @classmethod
    def of(cls, workdir: Path) -> LastModel:
        run = read_finished_run(workdir / DATABASE)
        return cls(workdir / MODELS / run["model"], run["settings"]["accept_score"])
