"""One run over a workdir. Each stage's folder is named by a digest of all that it depends on, so nothing is stale."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from kb.errors import IrmieError
from kb.store import DATABASE, read_runs
from kb.user_files import note_inputs
from pipeline.annotate.spacy_pipeline import provide
from pipeline.code_digest import digest
from pipeline.job import workdir
from pipeline.job.graph import Stage, graph_for
from pipeline.job.inputs import Inputs
from pipeline.job.settings import IN_MEMORY, SOURCES, Settings
from pipeline.job.workers import Workers, release_memory
from pipeline.report.file import is_report_current, write_report
from pipeline.report.summary import summarise
from pipeline.verify.source import provide_verifier

STORE = "store"  # the last stage. Its result is kb.sqlite, and not a folder
log = logging.getLogger("irmie")


class Job:
    """Use as a context manager, which holds the workdir and ends the worker processes.

    Making a job, and asking what is built, changes nothing on disk.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stages = graph_for(settings)
        self.workdir = settings.workdir_path
        self.database = self.workdir / DATABASE
        self.inputs = Inputs(settings)
        self.workers = Workers(settings.processes, settings.dask_scheduler)
        self._digests: dict[str, str] = {}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        self._held.enter_context(workdir.locked(self.workdir))
        self._held.callback(self.workers.close)
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def variant(self, **changes: Any) -> Job:
        """A job with other settings, to use while this one holds the workdir and the workers."""
        other = Job(replace(self.settings, **changes))
        other.workers, other.inputs = self.workers, self.inputs.for_settings(other.settings)
        return other

    def check_inputs(self) -> None:
        """Let a missing input stop the run before a workdir is made. Fetches the pretrained models if need be."""
        for name in SOURCES:
            self.inputs.version(name)
        provide(self.settings.spacy_model)
        if self.settings.uses_verifier:
            provide_verifier(self.settings.verifier)

    def note_inputs(self, *others: str) -> None:
        """Keep this command and later ones from writing over what it reads."""
        sources = [*(getattr(self.settings, name) for name in (*SOURCES, "spacy_model", "verifier")), *others]
        with workdir.explained(self.workdir):
            note_inputs(self.workdir, [source for source in sources if IN_MEMORY not in source])

    def stage(self, name: str) -> Stage:
        if name not in self.stages:
            raise IrmieError(f"with these settings there is no stage {name!r}", f"There are {', '.join(self.stages)}.")
        return self.stages[name]

    def digest(self, name: str) -> str:
        if name not in self._digests:
            stage = self.stage(name)
            versions = *map(self.digest, stage.needs), *map(self.inputs.version, stage.inputs)
            self._digests[name] = digest(stage.code_version, *versions)
        return self._digests[name]

    def path(self, name: str) -> Path:
        """Where the stage's result lies."""
        if name == STORE:
            return self.database
        return self.workdir / (workdir.MODELS if name == "model" else workdir.CACHE) / f"{name}-{self.digest(name)}"

    def is_built(self, name: str) -> bool:
        if name == STORE:
            return any(run.get("digest") == self.digest(STORE) for run in read_runs(self.database))
        return workdir.is_finished(self.path(name))

    def is_finished(self) -> bool:
        """Whether `run` has nothing to do."""
        return all(map(self.is_built, self.stages)) and is_report_current(self.workdir)

    def build(self, name: str) -> Path:
        """Bring a stage, and all that it needs, up to date. Returns its path."""
        self.check_inputs()
        self.note_inputs()
        if not self.is_built(name):
            # Not just its own needs: a stage's result may point into the folders of the stages before it.
            for earlier in self._lineage(name):
                if not self.is_built(earlier):
                    self._make(earlier)
        return self.path(name)

    def _lineage(self, name: str) -> list[str]:
        """The stage and all that lead to it, in order."""
        wanted = {name}
        for later, stage in reversed(self.stages.items()):
            if later in wanted:
                wanted.update(stage.needs)
        return [stage for stage in self.stages if stage in wanted]

    def _make(self, name: str) -> None:
        start = time.perf_counter()
        with workdir.explained(self.workdir):
            if name == "tokens":
                workdir.discard_damaged_tokens(self.workdir / workdir.CACHE)
            if name == STORE:
                self._call(name, out=self.database, record=self._record())
            else:
                with workdir.new_folder(self.path(name)) as out:
                    self._call(name, out=out)
        log.info("%-12s %6.1f s", name, time.perf_counter() - start)

    def _call(self, name: str, **resources: object) -> None:
        stage = self.stages[name]
        resources |= {
            "workers": self.workers,
            "not_corpus": self.inputs.not_corpus,
            "cache": self.workdir / workdir.CACHE,
            "code_version": stage.code_version,
        }
        arguments = {resource: resources[resource] for resource in stage.resources}
        arguments |= {need: self.path(need) for need in stage.needs}
        arguments |= {setting: self.inputs.value(setting) for setting in stage.inputs}
        release_memory()
        with threadpool_limits(1):  # shards are the unit of parallel work, and sums must not depend on cores
            stage.function(**arguments)

    def run(self, prune: bool = True) -> Path:
        """Do whatever is not yet done, and return the path of kb.sqlite."""
        for name in self.stages:
            self.build(name)
        write_report(self.workdir)
        if prune:
            self.prune()
        return self.database

    def summary(self, paths: bool = True) -> str:
        """What this job's finished run tells the user."""
        return summarise(self.database, paths, self.digest(STORE))

    def _record(self) -> dict[str, Any]:
        """What kb.sqlite keeps of the run, the files that it still uses among it."""

        def relative(path: Path) -> str:
            return path.relative_to(self.workdir).as_posix()

        files = {
            "stages": {name: relative(self.path(name)) for name in self.stages if name != STORE},
            "tokens": list(map(relative, workdir.token_files(self.path("tokens")))),
        }
        model = self.path("model").name
        return {"digest": self.digest(STORE), "settings": self.settings.public(), "model": model, "files": files}

    def prune(self, keep: Iterable[Path] = ()) -> None:
        """Remove the intermediate files that no finished run uses."""
        with workdir.explained(self.workdir):
            workdir.prune(self.workdir, keep)
