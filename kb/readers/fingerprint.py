"""Tell whether an input has changed. A rerun with nothing to do calls this, so it imports nothing heavy."""

import os
from collections.abc import Collection
from pathlib import Path

import xxhash

from kb.readers.sources import existing, is_sql, list_files
from kb.readers.sql import sql_rows


def fingerprint(source: str, exclude: Collection[Path] = ()) -> str:
    """A digest of what a source holds, wherever it lies. File names count, since they give formats and ids."""
    if is_sql(source):
        return _rows_digest(source)
    digest = xxhash.xxh3_128()
    for name, path in list_files(existing(source), exclude):
        digest.update(os.fsencode(name) + b"\0" + _file_digest(path))
    return digest.hexdigest()


def _file_digest(path: Path) -> bytes:
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError:
        return b"unreadable"  # its reader reports the cause
    return digest.digest()


def _rows_digest(source: str) -> str:
    # A sum, because a database may return the same rows in another order.
    total = sum(xxhash.xxh3_128_intdigest(ascii(row).encode()) for row in sql_rows(source))
    return f"{total % (1 << 128):032x}"
