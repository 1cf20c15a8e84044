"""Annotate whichever shards have no tokens yet. Annotation is kept shard by shard, for as long as one has that text."""

from pathlib import Path

import pyarrow.parquet as pq

from kb.atomic import atomically
from kb.errors import IrmieError
from pipeline.annotate.spacy_pipeline import SpacyPipeline
from pipeline.code_digest import code_digest, digest
from pipeline.data.documents import Skipped
from pipeline.data.shard import MapShards
from pipeline.job.workdir import list_token_files
from pipeline.text.shards import MAX_SKIPPED_SHARE, read_manifest, write_skipped

_MIN_STOP_SHARE = 0.12  # of the tokens. Running text has about 0.4 in its own language, and under 0.1 in another


def annotate_corpus(text: Path, pipeline: SpacyPipeline, map_shards: MapShards, out: Path) -> None:
    """The token files go beside the folder `out`, which lists them."""
    manifest, annotator = read_manifest(text), (pipeline.version, code_digest(_annotate_shard.__code__))
    texts = [text / shard.file for shard in manifest]
    tokens = [out.with_name(f"tokens-{digest(shard.digest, *annotator)}.parquet") for shard in manifest]
    missing = {target: source for source, target in zip(texts, tokens, strict=True) if not target.exists()}
    longest_first = sorted(missing, key=lambda target: -missing[target].stat().st_size)
    list(map_shards(_annotate_shard, [(missing[t], t, pipeline.folder) for t in longest_first], "Annotating"))

    language = pipeline.language
    foreign = [
        Skipped.foreign(name, language) for names in map(_without_tokens, texts, tokens, strict=True) for name in names
    ]
    total = sum(shard.documents for shard in manifest)
    if len(foreign) > MAX_SKIPPED_SHARE * total and not any(map(_has_running_text, tokens)):
        raise IrmieError(
            f"{len(foreign):,} of {total:,} documents are not in the spaCy pipeline's language ({language})",
            "Install a pipeline for their language (spacy.io/models) and name it with --spacy-model.",
        )
    write_skipped(foreign, out)
    list_token_files(tokens, out)


def _annotate_shard(text: Path, tokens: Path, pipeline: Path) -> None:
    from pipeline.annotate.parse import annotate, load  # only a process that parses needs to load spaCy
    from pipeline.text.shards import read_documents

    with atomically(tokens) as scratch:
        annotate(read_documents(text), load(pipeline)).save(scratch)


def _without_tokens(text: Path, tokens: Path) -> list[str]:
    annotated = set(pq.ParquetFile(tokens).read(["document"])["document"].unique().to_pylist())
    ids = pq.ParquetFile(text).read(["id"])["id"].to_pylist()
    return [name for row, name in enumerate(ids) if row not in annotated]


def _has_running_text(tokens: Path) -> bool:
    """Whether what was read is in the pipeline's language, and not only too short to tell."""
    stop = pq.ParquetFile(tokens).read(["stop"])["stop"].to_numpy()
    return stop.sum() > _MIN_STOP_SHARE * len(stop)
