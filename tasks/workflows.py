"""The two ways to learn. Each stage of `pipeline.job.plan` is a task."""

from __future__ import annotations

import os
from typing import Any, ClassVar

import luigi

from kb.errors import IrmieError
from pipeline.job.job import Job
from pipeline.job.settings import EXAMPLE, Settings
from pipeline.job.summary import summarise
from tasks.parameters import FactParameters, LearningParameters, SeedParameters

_OPEN: dict[str, tuple[Job, int]] = {}  # by workflow task id, with the process that opened it


class StageTarget(luigi.Target):
    def __init__(self, job: Job, stage: str) -> None:
        self.job, self.stage, self.path = job, stage, str(job.folder(stage))

    def exists(self) -> bool:
        return self.job.is_built(self.stage)


class Stage(luigi.Task):
    """The digest tells a central scheduler that a stage with other inputs is another task."""

    workflow = luigi.Parameter()
    digest = luigi.Parameter()
    stage: ClassVar[str]

    @staticmethod
    def of(workflow: str, stage: str) -> Stage:
        task = next(kind for kind in Stage.__subclasses__() if kind.stage == stage)
        return task(workflow=workflow, digest=_OPEN[workflow][0].digest(stage))

    @property
    def job(self) -> Job:
        return _OPEN[str(self.workflow)][0]

    def requires(self) -> list[Stage]:
        return [Stage.of(str(self.workflow), need) for need in self.job.stages[self.stage].needs]

    def output(self) -> StageTarget:
        return StageTarget(self.job, self.stage)

    def run(self) -> None:
        try:
            self.job.build(self.stage)
        finally:
            if os.getpid() != _OPEN[str(self.workflow)][1]:  # forked by --workers, and about to end
                self.job.workers.close()

    def on_failure(self, exception: BaseException) -> Any:
        _close(str(self.workflow))
        return super().on_failure(exception)


class LoadKB(Stage):
    stage = "kb"


class ReadText(Stage):
    stage = "text"


class Annotate(Stage):
    stage = "tokens"


class Link(Stage):
    stage = "mentions"


class Match(Stage):
    stage = "matches"


class Featurise(Stage):
    stage = "features"


class RankPassages(Stage):
    stage = "ranking"


class FeedBack(Stage):
    stage = "feedback"


class Train(Stage):
    stage = "model"


class ExtractFacts(Stage):
    stage = "extractions"


def _close(workflow: str) -> None:
    job, process = _OPEN[workflow]
    if process == os.getpid():
        job.__exit__()


class Workflow(LearningParameters):
    """Luigi asks `complete` first, so that is where the workdir is taken and the inputs are looked at afresh."""

    def complete(self) -> bool:
        try:
            if self.task_id in _OPEN:
                _close(self.task_id)
            job = Job(self.settings())
            if job.settings.corpus.startswith(str(EXAMPLE)):
                print("No inputs were given, so this runs the bundled example, whose text and facts are made up.\n")
            job.digest("tokens"), job.digest("kb")  # a missing input stops the run before a workdir is made
            _OPEN[self.task_id] = job.__enter__(), os.getpid()
            if not job.is_stored():
                return False
            print(f"Nothing has changed since the last run.\n\n{summarise(job.database)}")
        except IrmieError as error:
            raise SystemExit(f"ERROR: {error}") from None
        _close(self.task_id)
        return True

    def requires(self) -> Stage:
        return Stage.of(self.task_id, "extractions")

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(Job(self.settings()).database)

    def run(self) -> None:
        try:
            print(summarise(_OPEN[self.task_id][0].run()), flush=True)
        finally:
            _close(self.task_id)


class FullIRMIE(FactParameters, Workflow):
    """Find the facts that a KB lacks in a corpus."""


class LearnFromSeeds(SeedParameters, Workflow):
    """Learn one relation from a few pairs, and find its facts in a corpus."""

    def settings(self) -> Settings:
        if not self.seeds:
            raise IrmieError("no seeds were given", "Name a table with head and tail.", "--seeds")
        return super().settings()
