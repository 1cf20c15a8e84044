"""Name, list and fingerprint inputs. A rerun with nothing to do calls this, so it imports nothing heavy."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import xxhash

from kb.errors import IrmieError

_URL = re.compile(r"[A-Za-z][\w+]+://")
_USER_PASSWORD = re.compile(r"(:/+[^:/]*:).*(?=@)", re.DOTALL)
_OPTION_PASSWORD = re.compile(r"([?&][\w.]*(?:password|passwd|pwd|secret|token|odbc_connect)=)[^&#]*", re.IGNORECASE)
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


def is_sql(source: str) -> bool:
    return bool(_URL.match(source))


def redact(source: str) -> str:
    """The source as it may be shown or stored, with no database password."""
    return _USER_PASSWORD.sub(r"\1***", _OPTION_PASSWORD.sub(r"\1***", source))


def existing(source: str) -> Path:
    path = Path(source).expanduser()
    if not source or not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it never raises
        raise IrmieError("there is no such file or folder", "Check the path.", redact(source))
    if not (path.is_file() or path.is_dir()):
        raise IrmieError("this is a pipe or a device, which cannot be read twice", "Save it to a file.", source)
    return path


def list_files(path: Path, exclude: Collection[Path] = ()) -> list[tuple[str, Path]]:
    """A file, or the visible files under a folder, each with its relative name, sorted by that name."""
    if not path.is_dir():
        return [(path.name, path)]
    seen = {Path(excluded).resolve() for excluded in exclude} | {path.resolve()}
    return sorted((file.relative_to(path).as_posix(), file) for file in _walk(path, seen))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise IrmieError(f"cannot list the folder: {error.strerror}", "Check its permissions.", folder) from error
    for entry in entries:
        real = Path(os.path.realpath(entry))
        # Office keeps a lock file named ~$NAME beside an open document.
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _SYSTEM_FILES or real in seen:
            continue
        if entry.is_dir():
            seen.add(real)
            yield from _walk(entry, seen)
        elif entry.is_file():
            yield entry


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
    from kb.readers.sql import sql_rows

    # A sum, because a database may return the same rows in another order.
    total = sum(xxhash.xxh3_128_intdigest(ascii(row).encode()) for row in sql_rows(source))
    return f"{total % (1 << 128):032x}"
