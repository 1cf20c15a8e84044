"""The two ways to learn. Each requires the tasks of its stages, and then stores the results."""

from __future__ import annotations

from contextlib import suppress

import luigi

from kb.errors import IrmieError
from kb.store import DATABASE
from pipeline.job.job import STORE, Job
from pipeline.job.settings import Settings
from pipeline.report.summary import summarise
from tasks.parameters import FactParameters, LearningParameters, SeedParameters
from tasks.stages import StageTask, tasks_for


class Workflow(LearningParameters):
    # Luigi calls `requires` again just before `run`, and it must then give the same tasks, even if a curator has
    # decided a fact in between. So the job is kept from one scheduling, which starts with `complete`, to the next.
    _job: Job | None = None

    def complete(self) -> bool:
        """Looks at the inputs afresh. It writes nothing, takes no lock and leaves any error for `run` to report."""
        self._job = None
        with suppress(IrmieError):
            return Job(self.settings()).is_finished()
        return False

    def requires(self) -> list[StageTask]:
        with suppress(IrmieError):
            self._job = self._job or Job(self.settings())
            return tasks_for(self._job.stages[STORE].needs, self, self._job)
        return []

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.workdir_path() / DATABASE)

    def run(self) -> None:
        job = self._job or Job(self.settings())
        job.check_inputs()
        with job:
            print(*self.notice, summarise(job.run()), sep="\n", flush=True)

    def say_unchanged(self) -> None:
        summary = summarise(self.workdir_path() / DATABASE)
        print(*self.notice, "Nothing has changed since the last run.\n", summary, sep="\n", flush=True)


class FullIRMIE(FactParameters, Workflow):
    """Find the facts that a KB lacks in a corpus."""


class LearnFromSeeds(SeedParameters, Workflow):
    """Learn one relation from a few pairs, and find its facts in a corpus."""

    def settings(self) -> Settings:
        if not self.seeds:
            raise IrmieError("no seeds were given", "Name a table with head and tail.", "--seeds")
        return super().settings()
