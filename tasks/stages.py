"""A Luigi task for each stage of `pipeline.job.graph`. Each also runs alone, given the workflow's parameters."""

import multiprocessing
from contextlib import suppress
from typing import ClassVar

import luigi
from luigi.parameter import ParameterVisibility

from kb.errors import IrmieError
from pipeline.job.job import Job
from pipeline.job.workdir import locked
from tasks.parameters import FactParameters, LearningParameters, SeedParameters


class SharedJob(luigi.Parameter):
    """An object, and so neither shown nor sent to a scheduler."""

    def __init__(self) -> None:
        options = {"significant": False, "visibility": ParameterVisibility.PRIVATE}
        super().__init__(default=None, description="Set by a workflow, for its stages", **options)

    def _warn_on_wrong_param_type(self, param_name: str, param_value: object) -> None:
        pass


class StageTask(FactParameters, SeedParameters):
    """A workflow hands its stages one job, so that they see the same inputs and keep the same worker processes."""

    stage: ClassVar[str]
    shared_job = SharedJob()

    @property
    def job(self) -> Job:
        return self.shared_job or Job(self.settings())  # type: ignore[return-value]

    def requires(self) -> list[StageTask]:
        with suppress(IrmieError):  # `run` reports it
            return tasks_for(self.job.stage(self.stage).needs, self, self.shared_job)  # type: ignore[arg-type]
        return []

    def complete(self) -> bool:
        with suppress(IrmieError):
            return self.job.is_built(self.stage)
        return False

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.job.path(self.stage))

    def run(self) -> None:
        job, keep_workers = self.job, False
        try:
            job.check_inputs()
            with locked(job.workdir):
                job.build(self.stage)
            # Under `--workers 2`, each task has a process of its own, which must leave none behind.
            keep_workers = job is self.shared_job and not multiprocessing.parent_process()
        finally:
            if not keep_workers:
                job.workers.close()


def tasks_for(stages: tuple[str, ...], parent: LearningParameters, job: Job | None) -> list[StageTask]:
    """The tasks of these stages, with the parent's parameters."""
    kinds = {kind.stage: kind for kind in StageTask.__subclasses__() if kind.__module__ == __name__}
    return [parent.clone(kinds[stage], shared_job=job) for stage in stages]


class LoadKB(StageTask):
    stage = "kb"


class ReadText(StageTask):
    stage = "text"

    def requires(self) -> list[StageTask]:
        """Not for its result: a fault in the facts is to stop the run before the long annotation starts."""
        return tasks_for(("kb",), self, self.shared_job) if self.facts or self.seeds or self.shared_job else []  # type: ignore


class Annotate(StageTask):
    stage = "tokens"


class Link(StageTask):
    stage = "mentions"


class Match(StageTask):
    """Step 1 of Xu et al., Figure 2."""

    stage = "matches"


class Featurise(StageTask):
    stage = "features"


class ChooseStatements(StageTask):
    stage = "statements"


class RankPassages(StageTask):
    """Steps 2 and 3."""

    stage = "ranking"


class FeedBack(StageTask):
    """Step 4 or, with a verifier, steps 2 to 4 in rounds."""

    stage = "feedback"


class TrainExtractor(StageTask):
    """Steps 5 and 6, where a verifier's student is still to be taught."""

    stage = "extractor"


class FindEvidence(StageTask):
    """The scored sentences, where a verifier is still to check them."""

    stage = "evidence"


class Train(StageTask):
    """The finished model, from facts or from seeds."""

    stage = "model"


class ExtractFacts(StageTask):
    stage = "extractions"
