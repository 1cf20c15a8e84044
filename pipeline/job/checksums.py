"""Tell whether stored files are still as they were written."""

import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from kb.readers.fingerprint import fingerprint

CHECKSUMS = ".checksums"


def write_checksums(folder: Path, files: Iterable[Path]) -> None:
    """The files may lie beside the folder too."""
    stamps = {os.path.relpath(file, folder): [*_size_and_time(file), fingerprint(str(file))] for file in files}
    (folder / CHECKSUMS).write_text(json.dumps(stamps), encoding="utf-8")


def listed_files(folder: Path) -> list[Path]:
    """Those that have a checksum."""
    return [folder / name for name in json.loads((folder / CHECKSUMS).read_bytes())]


def changed_files(folder: Path) -> list[Path]:
    """Those that are missing or have other contents. That is the file of checksums itself, if it cannot be read."""
    try:
        stamps = json.loads((folder / CHECKSUMS).read_bytes())
    except OSError, ValueError:
        return [folder / CHECKSUMS]
    return [folder / name for name, stamp in stamps.items() if not _is_unchanged(folder / name, *stamp)]


def _is_unchanged(file: Path, size: int, time: int, checksum: str) -> bool:
    """A file is read only if it has been touched, as by copying, so a rerun's check does not grow with the corpus."""
    if not file.is_file():
        return False
    now = _size_and_time(file)
    return now == (size, time) or (now[0] == size and _checksum(file, now) == checksum)


def _size_and_time(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


@cache
def _checksum(file: Path, size_and_time: tuple[int, int]) -> str:
    return fingerprint(str(file))
