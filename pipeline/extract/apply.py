"""Apply the models of a workdir to a corpus."""

from collections.abc import Iterator
from pathlib import Path

import orjson
import pandas as pd

from kb.export import replacing
from pipeline.data.documents import Skipped
from pipeline.data.tokens import Tokens
from pipeline.extract.models import StoredModel, stored_models
from pipeline.job.checks import CachedVerifier
from pipeline.job.job import Job
from pipeline.job.settings import Settings, check_share
from pipeline.job.workdir import CACHE, explained, token_files
from pipeline.model.extraction import Wanted, propose_mentions, records, settle_mentions
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents, read_manifest, read_skipped
from pipeline.verify.final_check import EXTRACT_CHECKS, check_limit
from pipeline.verify.source import NO_VERIFIER


def extract(settings: Settings, out: Path | str, min_score: float | None = None) -> tuple[int, list[Skipped]]:
    """Write JSON Lines: the accepted rows, or all that score `min_score`. Returns their number, and what was skipped.

    Of the settings, those count that name the corpus, the workdir, the workers and the score to accept.
    """
    check_share(min_score, "--min-score")
    out = Path(out).expanduser()
    stored_models(settings.workdir_path)  # refuses, before a lock is made in what may be no workdir
    count, skipped = 0, list[Skipped]()
    with Job(settings) as held, explained(out):
        held.note_inputs()
        before = set((held.workdir / CACHE).iterdir())
        with replacing(out, held.database) as file:
            for model in stored_models(held.workdir):
                job = _job_for(model, held, out)
                for rows, in_part in apply_model(job, model.folder, min_score):
                    rows = model.own_rows(rows)
                    file.writelines(map(_json_line, records(rows)))
                    count += len(rows)
                    skipped += in_part
                skipped = read_skipped(job.path("tokens"), job.path("text")) + skipped
        held.prune(keep=before)
    return count, list(dict.fromkeys(skipped))


def _job_for(model: StoredModel, held: Job, out: Path) -> Job:
    """Models that were trained with the same spaCy pipeline share the corpus's annotation."""
    accept_score = model.accept_score if held.settings.accept_score is None else held.settings.accept_score
    job = held.variant(
        spacy_model=load_model(model.folder).spacy_model, accept_score=accept_score, verifier=NO_VERIFIER
    )
    job.inputs.not_corpus.append(out.resolve())
    return job


def apply_model(job: Job, model: Path, min_score: float | None) -> Iterator[tuple[pd.DataFrame, list[Skipped]]]:
    """`Extract`'s rows for each shard of the job's corpus, and the documents that were read in part."""
    tokens, text = token_files(job.build("tokens")), job.build("text")
    trained, wanted, shards = load_model(model), Wanted(min_score, job.settings.accept_score), read_manifest(text)
    verification = trained.verification
    verifier = CachedVerifier(verification.verifier, job.workdir / CACHE, job.workers) if verification else None
    characters = sum(shard.characters for shard in shards)
    limit = check_limit(job.settings.max_checks, EXTRACT_CHECKS, characters)
    calls = [(text / shard.file, file, model, wanted) for shard, file in zip(shards, tokens, strict=True)]
    for shard, (rows, in_part) in zip(shards, job.workers.map(_propose, calls, "Extracting"), strict=True):
        yield settle_mentions(rows, trained, wanted, verifier, limit * shard.characters // characters), in_part


def _propose(text: Path, tokens: Path, model: Path, wanted: Wanted) -> tuple[pd.DataFrame, list[Skipped]]:
    return propose_mentions(read_documents(text), Tokens.load(tokens), load_model(model), wanted)


def _json_line(row: dict) -> bytes:
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
