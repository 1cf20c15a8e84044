"""The two ways to learn, each of which requires the tasks of its stages and stores the results, and one to forget."""

from contextlib import suppress

import luigi

from kb.errors import IrmieError
from kb.runs import relations_of
from kb.store import DATABASE, read_runs
from pipeline.console import say
from pipeline.job.job import STORE, Job
from pipeline.job.settings import Settings
from tasks.parameters import IS_OWN_COMMAND, FactParameters, IrmieTask, LearningParameters, SeedParameters, Text
from tasks.stages import StageTask, tasks_for


class Workflow(LearningParameters):
    # Luigi calls `requires` again just before `run`, and it must then give the same tasks, even if a curator has
    # decided a fact in between. So the job is kept from one scheduling, which starts with `complete`, to the next.
    _job: Job | None = None
    _finished: Job | None = None  # the job that `complete` last found to be so

    def complete(self) -> bool:
        """Looks at the inputs afresh. It writes nothing, takes no lock and leaves any error for `run` to report."""
        self._job = self._finished = None
        with suppress(IrmieError):
            job = Job(self.settings())
            self._finished = job if job.is_finished() else None
        return bool(self._finished)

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
            job.run()
            say(*self.notice, job.summary())

    def say_unchanged(self) -> None:
        assert self._finished
        with suppress(IrmieError):  # a workdir that cannot be written may still be read
            self._finished.note_inputs()  # they may have moved
        say(*self.notice, "Nothing has changed since the last run.\n", self._finished.summary())


class FullIRMIE(FactParameters, Workflow):
    """Find the facts that a KB lacks in a corpus."""


class LearnFromSeeds(SeedParameters, Workflow):
    """Learn one relation from a few pairs, and find its facts in a corpus."""

    def settings(self) -> Settings:
        if not self.seeds:
            raise IrmieError("no seeds were given", "Name a table with head and tail.", "--seeds")
        return super().settings()


class DropRelation(IrmieTask):
    """Remove a relation's facts from a workdir, and stop extracting it."""

    workdir = Text("The workdir of a finished run", Settings.workdir)
    relation = Text("Name the relation to drop")

    def complete(self) -> bool:
        """As a command it always runs, so that it can say that a name is wrong."""
        with suppress(IrmieError):
            return not IS_OWN_COMMAND and self.relation not in relations_of(read_runs(self.workdir_path() / DATABASE))
        return False

    def run(self) -> None:
        from pipeline.extract.drop import drop

        drop(self.workdir_path(), self.required("relation"))
        say(f"Dropped {self.relation} from {self.workdir}. Any review decisions on its facts are kept.")
