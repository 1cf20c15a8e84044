"""The two ways to learn. Each stage of `pipeline.job.plan` is a task."""

from __future__ import annotations

import mmap
import os
from typing import ClassVar, NamedTuple

import luigi

from kb.errors import IrmieError
from pipeline.job.job import Job
from pipeline.job.settings import Settings
from pipeline.job.summary import summarise
from tasks.configuration import Abandoned
from tasks.parameters import FactParameters, LearningParameters, SeedParameters


class Run(NamedTuple):
    job: Job
    process: int  # the one that holds the workdir; `--workers 2` forks another for each task
    failed: mmap.mmap  # one byte that all of them share

    def close(self) -> None:
        if self.process == os.getpid():
            self.job.__exit__()
        else:
            self.job.workers.close()


_OPEN: dict[str, Run] = {}  # by workflow task id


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
        return task(workflow=workflow, digest=_OPEN[workflow].job.digest(stage))

    @property
    def job(self) -> Job:
        return _OPEN[str(self.workflow)].job

    def requires(self) -> list[Stage]:
        return [Stage.of(str(self.workflow), need) for need in self.job.stages[self.stage].needs]

    def output(self) -> StageTarget:
        return StageTarget(self.job, self.stage)

    def run(self) -> None:
        run = _OPEN[str(self.workflow)]
        if run.failed[0]:  # Luigi goes on with the stages that do not need the failed one
            raise Abandoned
        try:
            run.job.build(self.stage)
        except BaseException:
            run.failed[0] = 1
            raise
        finally:
            if run.failed[0] or run.process != os.getpid():
                run.close()


class LoadKB(Stage):
    stage = "kb"
    priority = 1  # a fault in the facts shows before the long annotation starts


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


class Workflow(LearningParameters):
    """Luigi asks `complete` first, so that is where the workdir is taken and the inputs are looked at afresh."""

    def complete(self) -> bool:
        try:
            if self.task_id in _OPEN:
                _OPEN[self.task_id].close()
            job = Job(self.settings())
            self.announce_example()
            job.check_inputs()
            _OPEN[self.task_id] = Run(job.__enter__(), os.getpid(), mmap.mmap(-1, 1))
            if not job.is_stored():
                return False
            print(f"Nothing has changed since the last run.\n\n{summarise(job.run())}")
        except IrmieError as error:
            raise SystemExit(f"ERROR: {error}") from None
        _OPEN[self.task_id].close()
        return True

    def requires(self) -> Stage:
        return Stage.of(self.task_id, "extractions")

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(Job(self.settings()).database)

    def run(self) -> None:
        try:
            print(summarise(_OPEN[self.task_id].job.run()), flush=True)
        finally:
            _OPEN[self.task_id].close()


class FullIRMIE(FactParameters, Workflow):
    """Find the facts that a KB lacks in a corpus."""


class LearnFromSeeds(SeedParameters, Workflow):
    """Learn one relation from a few pairs, and find its facts in a corpus."""

    def settings(self) -> Settings:
        if not self.seeds:
            raise IrmieError("no seeds were given", "Name a table with head and tail.", "--seeds")
        return super().settings()
