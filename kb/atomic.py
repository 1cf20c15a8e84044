"""Write a file or a folder whole or not at all."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = re.compile(r".*\.[0-9a-f]{32}\.unfinished")  # the names that a killed writer leaves behind


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block ends well."""
    with temporary_path(target) as path:
        yield path
        path.replace(target)


@contextmanager
def temporary_path(beside: Path) -> Iterator[Path]:
    """A free, hidden path in the same folder. What is written there is removed when the block ends."""
    path = beside.with_name(f".{beside.name}.{uuid.uuid4().hex}.unfinished")
    try:
        yield path
    finally:
        remove(path)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
