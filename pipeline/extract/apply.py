"""Apply the model last trained in a workdir to new text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from kb.errors import IrmieError
from kb.store import read_finished_run
from pipeline.extract.model import Model
from pipeline.extract.stage import extract_shard
from pipeline.job import workdir
from pipeline.job.job import Job, explained
from pipeline.job.settings import Settings, check_share
from pipeline.label.candidates import ShardFiles
from pipeline.link.identity import look_up
from pipeline.link.lexicon import LEXICON
from pipeline.link.stage import link_shard
from pipeline.text.documents import Skipped
from pipeline.text.shards import read_skipped


def extract(settings: Settings, out: Path, min_score: float | None = None) -> tuple[int, list[Skipped]]:
    """Write JSON Lines: the accepted rows, or all that score `min_score`. Returns their number, and what was skipped.

    Of the settings, those count that name the corpus, the workdir, the workers and the score to accept.
    """
    check_share(min_score, "--min-score")
    if out.resolve() == Path(settings.corpus).resolve() or out.is_dir() or out.name == "kb.sqlite":
        raise IrmieError("this would overwrite an input", "Give --out a file of its own.", out)
    read_finished_run(Job(settings).database)  # before a lock is made in what may be no workdir
    with Job(settings) as job, explained(out):
        run = job.last_run()
        model = Model(job.workdir / workdir.MODELS / run["model"])
        accept_score = run["settings"]["accept_score"] if settings.accept_score is None else settings.accept_score
        job.settings = replace(settings, spacy_model=model.about["spacy_model"], accept_score=accept_score)
        job.not_corpus.append(out.resolve())
        before = set((job.workdir / workdir.CACHE).iterdir())
        skipped: list[Skipped] = []
        count = 0
        out.parent.mkdir(parents=True, exist_ok=True)
        with workdir.atomically(out) as scratch, scratch.open("wb") as file:
            job.not_corpus.append(scratch.resolve())
            for rows in apply_model(job, model, min_score, skipped):
                columns = list(rows.columns)
                values = zip(*(rows[column].tolist() for column in columns), strict=True)
                file.writelines(orjson.dumps(dict(zip(columns, row, strict=True))) + b"\n" for row in values)
                count += len(rows)
        job.prune(keep=before)
    return count, skipped


def apply_model(job: Job, model: Model, min_score: float | None, skipped: list[Skipped]) -> Iterator[pd.DataFrame]:
    """The rows for each shard of the job's corpus. Adds what it cannot read to `skipped`."""
    skipped += read_skipped(job.build("tokens"), job.folder("text"))
    relations, entities = model.table("relations"), model.table("entities")
    thresholds = np.where(relations["supported"], model.thresholds(job.settings.accept_score), np.inf)
    floor = thresholds if min_score is None else np.float32(min_score)
    with workdir.scratch_folder(job.workdir) as scratch:
        calls = [(shard, model.folder, floor) for shard in job.shards(scratch)]
        for found, new, crowded in job.workers.map(_link_and_extract, calls, "Extracting"):
            skipped += crowded
            rows = pd.DataFrame({"doc": found["document"]})
            for side in ("head", "tail"):
                rows[side[0]] = found[[f"{side}_start", f"{side}_end"]].to_numpy().tolist()
            rows["relation"], rows["score"] = relations["name"].array[found["relation"]], found["score"]
            rows["accepted"] = found["score"] >= thresholds[found["relation"]]
            for side in ("head", "tail"):
                rows[[f"{side}_id", side]] = look_up(found[side].to_numpy(), entities, new)
            yield rows.assign(sentence=found["sentence"])


def _link_and_extract(
    files: ShardFiles, model: Path, floor: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, list[Skipped]]:
    crowded = link_shard(files, model / LEXICON)
    return *extract_shard(files, Model.load(model), floor, facts_only=False), crowded
