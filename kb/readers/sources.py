"""Name and list inputs."""

import logging
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from kb.errors import IrmieError

_URL = re.compile(r"[A-Za-z][\w+]+://")
_USER_PASSWORD = re.compile(r"(:/+[^:/]*:).*(?=@)", re.DOTALL)
_OPTION_PASSWORD = re.compile(r"([?&][\w.]*(?:password|passwd|pwd|secret|token|odbc_connect)=)[^&#]*", re.IGNORECASE)
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "_success", "_metadata", "_common_metadata"}

Report = Callable[[IrmieError], None]  # is told of each part of an input that is left out


def warn(fault: IrmieError) -> None:
    logging.getLogger("irmie").warning("%s", fault)


def is_sql(source: str) -> bool:
    return bool(_URL.match(source))


def redact(source: str) -> str:
    """The source as it may be shown or stored, with no database password."""
    return _USER_PASSWORD.sub(r"\1***", _OPTION_PASSWORD.sub(r"\1***", source))


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Name this input in any error that names no place of its own."""
    try:
        yield
    except IrmieError as error:
        if error.source:
            raise
        raise type(error)(error.cause, error.remedy, redact(source), error.line) from None
    except MemoryError:
        raise IrmieError("there is not enough memory for it", "Free some, or give less.", redact(source)) from None


def existing(source: str | os.PathLike) -> Path:
    source = os.fspath(source)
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
