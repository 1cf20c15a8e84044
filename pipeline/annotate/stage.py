"""The stage that annotates whichever shards have no tokens yet."""

import json
from pathlib import Path

import pyarrow.parquet as pq

from kb.errors import IrmieError
from pipeline.job.job import Job
from pipeline.job.workdir import atomically
from pipeline.text.documents import Skipped
from pipeline.text.shards import MAX_SKIPPED_SHARE, read_manifest, write_skipped


def annotate_text(job: Job, out: Path) -> None:
    shards = job.shards(out)
    missing = {shard.tokens: shard.text for shard in shards if not shard.tokens.exists()}
    longest_first = sorted(missing, key=lambda tokens: -missing[tokens].stat().st_size)
    list(job.workers.map(_annotate, [(missing[t], t, job.spacy_pipeline) for t in longest_first], "Annotating"))

    language = json.loads((job.spacy_pipeline / "meta.json").read_text(encoding="utf-8"))["lang"]
    cause = f"it is not running text in the spaCy pipeline's language ({language})"
    foreign = [Skipped(name, cause) for shard in shards for name in _without_tokens(shard.text, shard.tokens)]
    total = sum(shard.documents for shard in read_manifest(job.folder("text")))
    if len(foreign) > MAX_SKIPPED_SHARE * total:
        raise IrmieError(
            f"{len(foreign):,} of {total:,} documents are not in the spaCy pipeline's language ({language})",
            "Install a pipeline for their language (spacy.io/models) and name it with --spacy-model.",
            job.public_settings()["corpus"],
        )
    write_skipped(foreign, out)


def _annotate(text: Path, tokens: Path, pipeline: Path) -> None:
    from pipeline.annotate.parse import annotate_shard  # only a process that parses needs to load spaCy

    with atomically(tokens) as scratch:
        annotate_shard(text, scratch, pipeline)


def _without_tokens(text: Path, tokens: Path) -> list[str]:
    annotated = set(pq.ParquetFile(tokens).read(["document"])["document"].unique().to_pylist())
    return [
        name for row, name in enumerate(pq.ParquetFile(text).read(["id"])["id"].to_pylist()) if row not in annotated
    ]
