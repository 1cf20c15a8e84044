"""The stage that reads the corpus."""

from pathlib import Path

from pipeline.job.job import Job
from pipeline.job.workers import progress
from pipeline.text.corpus import read_corpus
from pipeline.text.shards import write_shards


def read_text(job: Job, out: Path) -> None:
    documents = read_corpus(job.settings.corpus, job.settings.column_names, exclude=job.not_corpus)
    write_shards(progress("Reading", iterable=documents, unit=" documents"), out, job.public_settings()["corpus"])
