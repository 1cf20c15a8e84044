"""One run over a workdir. Each stage's folder is named by a digest of all that it depends on, so nothing is stale."""

from __future__ import annotations

import logging
import pkgutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import xxhash
from filelock import BaseFileLock
from threadpoolctl import threadpool_limits

from kb.errors import IrmieError
from kb.readers.sources import fingerprint, redact
from pipeline.annotate.spacy_pipeline import locate
from pipeline.job import workdir
from pipeline.job.plan import FROM_FACTS, FROM_SEEDS
from pipeline.job.settings import Settings
from pipeline.job.workers import Workers, release_memory

if TYPE_CHECKING:
    from pipeline.label.candidates import ShardFiles

log = logging.getLogger("irmie")
_SOURCES = ("facts", "entities", "seeds", "corpus")
_PACKAGES = Path(__file__).parents[2]


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@cache
def _code(*folders: str) -> str:
    """A stage's version is its source, so no change to the code can leave an outdated result in use."""
    return digest(*(path.read_bytes() for folder in folders for path in sorted((_PACKAGES / folder).rglob("*.py"))))


@contextmanager
def explained(place: object) -> Iterator[None]:
    """Give the system's failures, a full disk above all, the form of the user's."""
    try:
        yield
    except OSError as error:
        remedy = "Check the path, its permissions and the free space, then run again: finished stages are kept."
        raise IrmieError(error.strerror or str(error), remedy, error.filename or place) from error
    except MemoryError as error:
        raise IrmieError("the memory ran out", "Free some, or lower --processes, then run again.", place) from error


class Job:
    """Use as a context manager, which holds the workdir and the worker processes."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stages = FROM_SEEDS if settings.seeds else FROM_FACTS
        self.workdir = Path(settings.workdir).expanduser().resolve()
        self.database = self.workdir / "kb.sqlite"
        self.workers = Workers(settings.processes, settings.dask_scheduler)
        self._inputs: dict[str, object] = {}
        self._lock: BaseFileLock | None = None

    def __enter__(self) -> Self:
        with explained(self.workdir):
            self._lock = workdir.lock(self.workdir)
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()
        if self._lock:
            self._lock.release()

    def variant(self, **changes: Any) -> Job:
        """A job with other settings, to use while this one holds the workdir and the workers."""
        other = Job(replace(self.settings, **changes))
        other.workers = self.workers
        other._inputs = {name: value for name, value in self._inputs.items() if name not in {"decisions", *changes}}
        return other

    @cached_property
    def not_corpus(self) -> list[Path]:
        """What a corpus folder may hold besides text."""
        from pipeline.report import report_path

        tables = [Path(source).resolve() for name in _SOURCES[:-1] if (source := getattr(self.settings, name))]
        own = [self.workdir / name for name in (workdir.CACHE, workdir.MODELS, workdir.EVALUATION)]
        own.append(report_path(self.workdir))
        own += [Path(f"{self.database}{suffix}") for suffix in ("", "-wal", "-shm")]
        inside = Path(self.settings.corpus).resolve().is_relative_to(self.workdir)
        return [
            path
            for path in (*tables, *(own if inside else [self.workdir]))
            if path != Path(self.settings.corpus).resolve()
        ]

    @cached_property
    def spacy_pipeline(self) -> Path:
        return locate(self.settings.spacy_model)

    @cached_property
    def decisions(self) -> list[tuple[str, str, str, str]]:
        """The review decisions when the run began, as (head_id, relation, tail_id, verdict)."""
        from kb.store import read_decisions

        return read_decisions(self.database)

    def _input(self, name: str) -> object:
        if name not in self._inputs:
            value = self.decisions if name == "decisions" else getattr(self.settings, name)
            if name in _SOURCES and value:
                value = fingerprint(str(value), self.not_corpus if name == "corpus" else ())
            elif name == "spacy_model":
                value = fingerprint(str(self.spacy_pipeline / "meta.json"))
            self._inputs[name] = value
        return self._inputs[name]

    def digest(self, stage: str) -> str:
        _, needs, inputs = self.stages[stage]
        return digest(stage, _code("kb", "pipeline"), *map(self.digest, needs), *map(self._input, inputs))

    def check_inputs(self) -> None:
        """Let a missing input stop the run before a workdir is made."""
        for name in (*_SOURCES, "spacy_model"):
            self._input(name)

    def folder(self, stage: str) -> Path:
        return self.workdir / (workdir.MODELS if stage == "model" else workdir.CACHE) / f"{stage}-{self.digest(stage)}"

    def token_file(self, text_digest: str) -> Path:
        """Annotation is kept shard by shard, for as long as some shard has that text."""
        key = digest(text_digest, self._input("spacy_model"), _code("pipeline/annotate"))
        return self.workdir / workdir.CACHE / f"tokens-{key}.parquet"

    def shards(self, mentions: Path | None = None) -> list[ShardFiles]:
        from pipeline.label.candidates import ShardFiles
        from pipeline.text.shards import read_manifest

        text, mentions = self.folder("text"), mentions or self.folder("mentions")
        files = [(f"{shard.name}.parquet", self.token_file(shard.digest)) for shard in read_manifest(text)]
        return [ShardFiles(text / name, tokens, mentions / name) for name, tokens in files]

    def is_built(self, stage: str) -> bool:
        return workdir.is_finished(self.folder(stage))

    def build(self, stage: str) -> Path:
        """Bring a stage, and all that it needs, up to date. Returns its folder."""
        if not self.is_built(stage):
            for need in self.stages[stage].needs:
                self.build(need)
            with self.timed(stage), workdir.new_folder(self.folder(stage)) as out:
                release_memory()
                function = pkgutil.resolve_name(self.stages[stage].function)
                with threadpool_limits(1):  # shards are the unit of parallel work, and sums must not depend on cores
                    function(self, out)
        return self.folder(stage)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        with explained(self.workdir):
            yield
        log.info("%-12s %6.1f s", stage, time.perf_counter() - start)

    @property
    def result_digest(self) -> str:
        return digest(self.digest("extractions"), self.settings.accept_score)

    def last_run(self) -> dict[str, Any]:
        from kb.store import read_run

        return read_run(self.database)

    def is_stored(self) -> bool:
        return self.last_run().get("digest") == self.result_digest and all(map(self.is_built, self.stages))

    def run(self, prune: bool = True) -> Path:
        """Do whatever is not yet done, and return the path of kb.sqlite."""
        from pipeline.report import write_report

        if not self.is_stored():
            from pipeline.extract.results import store_results

            for stage in self.stages:
                self.build(stage)
            with self.timed("store"):
                store_results(self)
        write_report(self.workdir)
        if prune:
            self.prune()
        return self.database

    def files(self) -> dict[str, Any]:
        """Where this run's intermediate results lie in the workdir. kb.sqlite records it."""
        stages = {stage: self.folder(stage).relative_to(self.workdir).as_posix() for stage in self.stages}
        return {"stages": stages, "tokens": [s.tokens.relative_to(self.workdir).as_posix() for s in self.shards()]}

    def prune(self, keep: Iterable[Path] = ()) -> None:
        """Remove the intermediate files that the last finished run does not use."""
        files = self.last_run().get("files", {"stages": {}, "tokens": []})
        used = [self.workdir / name for name in (*files["stages"].values(), *files["tokens"])]
        with explained(self.workdir):
            workdir.prune(self.workdir, {*used, *keep})

    def public_settings(self) -> dict[str, Any]:
        return {
            name: redact(value) if isinstance(value, str) else value for name, value in asdict(self.settings).items()
        }
