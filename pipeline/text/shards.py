"""Group documents into Parquet shards.

A document's own opening decides whether a shard ends after it. So adding, editing or removing a document
changes its shard and leaves the others, and their annotation, as they were.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from kb.errors import IrmieError
from pipeline.data.documents import MAX_PASSAGE, Document, Mark, Skipped

MEAN_SHARD = 200_000
MAX_SHARD = 800_000
MAX_SKIPPED_SHARE = 0.5

_MARK = pa.struct({"start": pa.int32(), "end": pa.int32(), "entity": pa.string(), "type": pa.string()})
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "text": pa.string(),
        "title": pa.string(),
        "marks": pa.list_(_MARK),
        "single_pair": pa.bool_(),
        "date": pa.string(),
    }
)


class TextShard(NamedTuple):
    file: str
    digest: str  # of what annotation depends on, so not of the ids
    documents: int
    characters: int


def write_shards(documents: Iterable[Document | Skipped], folder: Path, source: object) -> list[TextShard]:
    shards: list[TextShard] = []
    skipped: list[Skipped] = []
    batch: list[Document] = []
    seen: dict[int, int] = {}
    size = 0
    for document in map(usable, documents):
        if isinstance(document, Skipped):
            skipped.append(document)
            continue
        key = xxhash.xxh3_64_intdigest(document.id.encode())
        seen[key] = seen.get(key, 0) + 1
        batch.append(document if seen[key] == 1 else document._replace(id=f"{document.id}#{seen[key]}"))
        size += len(document.text)
        if ends_shard(document.text) or size >= MAX_SHARD:
            shards.append(_write(batch, folder, len(shards)))
            batch, size = [], 0
    if batch:
        shards.append(_write(batch, folder, len(shards)))
    check_readable(skipped, len(skipped) + sum(shard.documents for shard in shards), source)
    (folder / "shards.json").write_text(json.dumps(shards), encoding="utf-8")
    write_skipped(skipped, folder)
    return shards


def ends_shard(text: str) -> bool:
    return xxhash.xxh3_64_intdigest(text[:64].encode()) / 2**64 < len(text) / MEAN_SHARD


def usable(document: Document | Skipped) -> Document | Skipped:
    if isinstance(document, Skipped):
        return document
    if not document.text.strip():
        return Skipped(document.id, "it is empty")
    if document.single_pair and len(document.text) > MAX_PASSAGE:
        return Skipped(document.id, f"a sentence with a marked pair may have {MAX_PASSAGE:,} characters at most")
    return document


def check_readable(skipped: list[Skipped], total: int, source: object) -> None:
    if not total:
        raise IrmieError("the corpus has no documents", "Give a file or folder with text in it.", source)
    if len(skipped) > MAX_SKIPPED_SHARE * total:
        cause = f"{len(skipped):,} of {total:,} documents cannot be read; the first is {': '.join(skipped[0])}"
        raise IrmieError(cause, "Mend or remove them.", source)


def _write(batch: list[Document], folder: Path, number: int) -> TextShard:
    digest = xxhash.xxh3_128()
    for document in batch:
        digest.update(f"{document.single_pair}{document.text}\0".encode())
    columns = [pa.array(column, field.type) for column, field in zip(zip(*batch, strict=True), _SCHEMA, strict=True)]
    name = f"{number:06}.parquet"
    pq.write_table(pa.table(columns, schema=_SCHEMA), folder / name)
    return TextShard(name, digest.hexdigest(), len(batch), sum(len(document.text) for document in batch))


def read_manifest(folder: Path) -> list[TextShard]:
    return [TextShard(*row) for row in json.loads((folder / "shards.json").read_bytes())]


def write_skipped(skipped: list[Skipped], folder: Path) -> None:
    (folder / "skipped.json").write_text(json.dumps(skipped), encoding="utf-8")


def read_skipped(*folders: Path) -> list[Skipped]:
    return [Skipped(*row) for folder in folders for row in json.loads((folder / "skipped.json").read_bytes())]


def read_documents(path: Path) -> list[Document]:
    rows = pq.ParquetFile(path).read(use_threads=False).to_pylist()
    return [Document(**{**row, "marks": tuple(Mark(**mark) for mark in row["marks"])}) for row in rows]
